#include "arrow_capsules.hpp"

#include <weir/kit/arrow.hpp>
#include <weir/kit/spelling.hpp>

namespace script {

namespace {

namespace kit = weir::kit;
using weir::Error;

// Of the Arrow C Stream Interface.
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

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
  Importer(const ArrowSchema& schema, const std::vector<std::string>& wanted)
      : columns(wanted.size()), schema_(schema) {
    if (std::string_view(schema.format) != "+s")
      throw Error("each_batch gave one column, and not a table").hint("return a table");
    std::vector<std::string> names;
    for (int64_t i = 0; i < schema.n_children; ++i) names.emplace_back(schema.children[i]->name);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const size_t position = positions_.emplace_back(kit::require_name(names, wanted[i], nullptr));
      columns[i].column.reset(kit::type_of_arrow(*schema.children[position]), 0);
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
        capsule_of<ArrowArray>("arrow_array", [&](ArrowArray& out) {
          kit::export_batch({schema, copy.get()}, out);
        }));
  }));
}

std::vector<Imported> from_arrow(py::handle table, const std::vector<std::string>& names) {
  if (py::hasattr(table, "__arrow_c_array__")) {
    const py::tuple capsules = table.attr("__arrow_c_array__")();
    Importer importer(within<ArrowSchema>(py::object(capsules[0]), "arrow_schema"), names);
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
  Importer importer(schema, names);
  while (true) {
    Held<ArrowArray> batch;
    require(stream.get_next(&stream, &batch));
    if (batch.release == nullptr) return std::move(importer.columns);
    importer.add(batch);
  }
}

}  // namespace script
