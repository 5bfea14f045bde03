#include "python.hpp"

#include <weir/kit/cancel_watch.hpp>

#include <pybind11/eval.h>

#include <dlfcn.h>

namespace script {

namespace {

using weir::Error;

constexpr std::pair<const char*, const char*> sources[] = {
#include "runtime.inc"
};

// A handler that catches everything has lines too, so this gets out of it.
int raise_at_each_line(PyObject* /*self*/, PyFrameObject* /*frame*/, int event, PyObject* /*argument*/) {
  if (event != PyTrace_LINE) return 0;
  PyErr_SetNone(runtime("Cancelled").ptr());
  return -1;
}

// It is never ended, as some of Python's libraries cannot be started twice.
void start_interpreter() {
  // Python's compiled modules expect its symbols to be everyone's, and a plugin's are its own.
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&Py_Initialize), &library) != 0)
    dlopen(library.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD);

  PyPreConfig early;
  PyPreConfig_InitPythonConfig(&early);
  early.configure_locale = 0;
  early.utf8_mode = 1;
  PyStatus status = Py_PreInitialize(&early);
  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;
  config.configure_c_stdio = 0;
  if (PyStatus_Exception(status) == 0)
    status = PyConfig_SetBytesString(&config, &config.program_name, PYTHON_PROGRAM);
  if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status) != 0)
    throw Error("Python cannot start: {}", status.err_msg).hint("check PYTHONHOME and PYTHONPATH");
  py::exec(sources[0].second, py::handle(PyImport_AddModule("_weir")).attr("__dict__"));
  for (const char* name : {"stdout", "stderr"})
    py::module_::import("sys").attr(name) = runtime("StandardStream")(name);
  runtime("Stopped").attr("__init__") =
      py::cpp_function([](const py::args& /*none*/) { PyEval_SetTrace(raise_at_each_line, nullptr); });
  PyEval_SaveThread();
}

}  // namespace

py::object runtime(const char* name) { return py::handle(PyImport_AddModule("_weir")).attr(name); }

void in_python(const weir::Context& context, const std::string& code, const std::function<void()>& body) {
  static std::once_flag once;
  std::call_once(once, start_interpreter);
  weir::kit::CancelWatch watch(context, [thread = PyThread_get_thread_ident(), tries = 0]() mutable {
    constexpr int gentle_tries = 5;
    const py::gil_scoped_acquire lock;
    PyThreadState_SetAsyncExc(thread, runtime(++tries > gentle_tries ? "Stopped" : "Cancelled").ptr());
  });
  const weir::kit::CancelWatch::Scope scope(watch);
  const py::gil_scoped_acquire lock;
  try {
    body();
  } catch (const py::error_already_set& error) {
    if (context.cancelled()) PyEval_SetTrace(nullptr, nullptr);
    context.stop_if_cancelled();
    if (error.trace()) PyException_SetTraceback(error.value().ptr(), error.trace().ptr());
    const py::object kind = py::getattr(error.value(), "weir_kind", py::int_(int{WEIR_PROBLEM_OTHER}));
    throw Error("{}", runtime("describe")(error.value(), code).cast<std::string>())
        .of_kind(kind.cast<uint32_t>());
  }
}

}  // namespace script
