#include "script.hpp"

#include <weir/engine.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include "values.hpp"

namespace script {

namespace kit = weir::kit;
using weir::Error;

namespace {

// The rows of a script's last query.
struct LastRows : weir::Results {
  void columns(const std::vector<std::string>& given) override {
    names = given;
    rows.clear();
  }
  bool row(const weir::Row& values) override {
    rows.push_back(values);
    return true;
  }

  std::vector<std::string> names;
  std::vector<weir::Row> rows;
};

[[noreturn]] void raise_in_python(const Error& error) {
  const py::object raised = py::handle(PyExc_RuntimeError)(kit::escape_invalid(error.message()));
  raised.attr("weir_kind") = error.kind();
  PyErr_SetObject(PyExc_RuntimeError, raised.ptr());
  throw py::error_already_set();
}

}  // namespace

struct Script::Services {
  std::optional<weir::Context> context;
  std::optional<weir::Database> database;
  // Some databases undo the whole transaction when a statement fails, so a script may not go on.
  std::optional<Error> failure;

  py::list execute(const py::list& texts, const py::tuple& values) {
    if (!database) raise_in_python(Error("sql() needs the setting 'connection'"));
    if (failure) raise_in_python(*failure);
    weir::Sql statement;
    for (size_t i = 0; i < texts.size(); ++i) {
      statement.code(std::string(py::str(texts[i])));
      if (i < values.size()) statement.value(from_python(values[i]));
    }
    LastRows results;
    try {
      const weir::Database held = *database;
      const py::gil_scoped_release unlocked;
      held.note_change(WEIR_CHANGE_ROWS);
      held.execute(statement, results);
    } catch (const Error& error) {
      raise_in_python(*(failure = error));
    }
    py::list rows;
    for (const weir::Row& row : results.rows) rows.append(to_python(results.names, row));
    return rows;
  }
};

Script::~Script() {
  if (!services_) return;
  const PyGILState_STATE lock = PyGILState_Ensure();
  // Its functions refer to it, so files that it left open would otherwise never be closed.
  if (names_) PyDict_Clear(names_->ptr());
  names_.reset();
  run_state_ = {};
  *services_ = {};
  PyGILState_Release(lock);
}

void Script::check(weir::Context& context) {
  if ((code_.node == nullptr) == (file_.node == nullptr))
    throw Error("it needs one of 'code' and 'file'").hint("give one");
  if (code_.node) compile(context);
}

void Script::validate(weir::Context& context) {
  if (connection_) std::ignore = weir::Database(context, connection_, WEIR_USE_READ);
  if (!file_.node) return;
  const std::string path = weir::host::locate_code(file_.value.text);
  kit::require_file(path);
  code_ = {kit::File(path, kit::File::Mode::read).read_all(), file_.node};
  if (code_.value.starts_with(kit::byte_order_mark)) code_.value.erase(0, kit::byte_order_mark.size());
  if (!kit::is_utf8(code_.value)) throw Error("'{}' is not UTF-8", path).at(file_.node).hint("save it so");
  compile(context);
}

void Script::compile(const weir::Context& context) {
  try {
    in_python(context, code(), [this] { runtime("compile_script")(code()); });
  } catch (Error& error) {
    throw error.at(code_.node);
  }
}

void Script::start(const weir::Context& context) {
  std::optional<weir::Database> database;
  if (connection_) database.emplace(context, connection_, WEIR_USE_WRITE);
  with_names(context, [&](py::dict& names) {
    services_->context = context;
    services_->database = database;
    for (const auto& input : inputs_) names[py::str(input.name)] = to_python(context.value(input.value));
    const py::cpp_function execute([services = services_](const py::list& texts, const py::tuple& values) {
      return services->execute(texts, values);
    });
    names = runtime("start")(code(), names, run_state_, execute);
  });
}

void Script::with_names(const weir::Context& context, const std::function<void(py::dict& names)>& body) {
  try {
    in_python(context, code(), [&] {
      if (!names_) {
        services_ = std::make_shared<Services>();
        names_.emplace();
        run_state_ =
            runtime("Run")(py::cpp_function([services = services_](const std::string& text, bool is_warning) {
              if (services->context)
                is_warning ? services->context->warn("{}", text) : services->context->info("{}", text);
            }));
      }
      run_state_.attr("enter")();
      try {
        body(*names_);
      } catch (...) {
        // A script that was stopped by force can run no more lines.
        if (context.cancelled()) PyEval_SetTrace(nullptr, nullptr);
        run_state_.attr("leave")();
        throw;
      }
      run_state_.attr("leave")();
    });
    if (services_->failure)
      throw Error(*services_->failure).hint("a script cannot go on after its SQL has failed");
  } catch (Error& error) {
    throw error.at(code_.node);
  }
}

}  // namespace script
