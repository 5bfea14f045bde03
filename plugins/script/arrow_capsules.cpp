#include "arrow_capsules.hpp"

#include <weir/kit/arrow.hpp>
#include <weir/kit/spelling.hpp>

namespace script {

namespace {

namespace kit = weir::kit;
using weir::Error;

template <class Struct>
struct Held : Struct {
  Held() : Struct{} {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class Struct, class Fill>
py::capsule capsule_of(const char* name, Fill fill) {
  auto held = std::make_unique<Held<Struct>>();
  fill(*held);
  return py::capsule(held.release(), name, [](PyObject* capsule) {
    delete static_cast<Held<Struct>*>(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
  });
}

template <class Struct>
Struct& within(py::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw py::error_already_set();
  return *static_cast<Struct*>(pointer);
}

class Importer {
 public:
  Importer(const ArrowSchema& schema, const weir::Schema& wanted, const weir::Schema& given)
      : columns(wanted.size()), schema_(schema) {
    if (std::string_view(schema.format) != "+s")
      throw Error("each_batch gave one column, and not a table").hint("return a table");
    std::vector<std::string> names;
    for (int64_t i = 0; i < schema.n_children; ++i) names.emplace_back(schema.children[i]->name);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const size_t position = positions_.emplace_back(kit::require_name(names, wanted[i].name, nullptr));
      const weir::Type type = kit::type_of_arrow(*schema.children[position]);
      const std::optional<size_t> before = weir::find_column(given, wanted[i].name);
      const bool is_count = type.id == WEIR_INT64 && wanted[i].type.id == WEIR_TIMESTAMP7 && before &&
                            given[*before].type.id == WEIR_TIMESTAMP7;
      // One would pass for the other as hexadecimal digits.
      if (type.has_views() && wanted[i].type.has_views() && type != wanted[i].type &&
          std::string_view(schema.children[position]->format) != "n")
        throw Error("each_batch gave {} for the {} column '{}'", type, wanted[i].type, wanted[i].name)
            .hint("encode or decode it in the script");
      columns[i].column.reset(is_count ? wanted[i].type : type, 0);
    }
  }

  void add(const ArrowArray& batch) {
    for (size_t i = 0; i < columns.size(); ++i)
      kit::import_column(*schema_.children[positions_[i]], batch, positions_[i], columns[i].column,
                         columns[i].faults);
  }

  std::vector<Imported> columns;

 private:
  const ArrowSchema& schema_;
  std::vector<size_t> positions_;
};

}  // namespace

py::object to_arrow(const weir::Batch& batch) {
  const auto copy = std::make_shared<Held<ArrowArray>>();
  kit::export_batch(batch, *copy);
  // Each taker owns what it takes.
  return runtime("Batch")(py::cpp_function([copy, schema = batch.schema()] {
    return py::make_tuple(
        capsule_of<ArrowSchema>("arrow_schema", [&](ArrowSchema& out) { kit::export_schema(schema, out); }),
        capsule_of<ArrowArray>("arrow_array",
                               [&](ArrowArray& out) { kit::export_batch({schema, copy.get()}, out); }));
  }));
}

std::vector<Imported> from_arrow(py::handle table, const weir::Schema& wanted, const weir::Schema& given) {
  if (py::hasattr(table, "__arrow_c_array__")) {
    const py::tuple capsules = table.attr("__arrow_c_array__")();
    Importer importer(within<ArrowSchema>(py::object(capsules[0]), "arrow_schema"), wanted, given);
    importer.add(within<ArrowArray>(py::object(capsules[1]), "arrow_array"));
    return std::move(importer.columns);
  }
  if (!py::hasattr(table, "__arrow_c_stream__"))
    throw Error("what each_batch returned is not Arrow data")
        .hint("return a table of PyArrow's, or a data frame of Polars'");
  const py::object capsule = table.attr("__arrow_c_stream__")();
  auto& stream = within<ArrowArrayStream>(capsule, "arrow_array_stream");
  const auto require = [&stream](int status) {
    const char* reason = status == 0 ? nullptr : stream.get_last_error(&stream);
    if (status != 0)
      throw Error("what each_batch returned cannot be read: {}", reason == nullptr ? "" : reason);
  };
  Held<ArrowSchema> schema;
  require(stream.get_schema(&stream, &schema));
  Importer importer(schema, wanted, given);
  while (true) {
    Held<ArrowArray> batch;
    require(stream.get_next(&stream, &batch));
    if (batch.release == nullptr) return std::move(importer.columns);
    importer.add(batch);
  }
}

}  // namespace script
