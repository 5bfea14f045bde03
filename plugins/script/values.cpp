#include "values.hpp"

#include <weir/kit/parse.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/visit.hpp>

namespace script {

namespace kit = weir::kit;

py::list to_python(const weir::Column& column) {
  py::list values(column.size());
  const auto fill = [&](auto make) {
    for (size_t row = 0; row < column.size(); ++row)
      values[row] = column.is_null(row) ? py::object(py::none()) : py::object(make(row));
  };
  const weir::Type type = column.type();
  if (type.id == WEIR_BOOL) {
    fill([&](size_t row) { return py::bool_(column.boolean(row)); });
  } else if (type.is_integer()) {
    kit::visit_integer(
        type, [&]<class T>(T) { fill([&](size_t row) { return py::int_(column.values<T>()[row]); }); });
  } else if (type.is_float()) {
    kit::visit_float(type, [&]<class T>(T) {
      fill([&](size_t row) { return py::float_(double{column.values<T>()[row]}); });
    });
  } else if (type.id == WEIR_STRING) {
    fill([&](size_t row) { return py::str(column.text(row)); });
  } else if (type.id == WEIR_BYTES) {
    fill([&](size_t row) { return py::bytes(column.text(row)); });
  } else {
    kit::ColumnBuilder printed;
    kit::print_column(column, printed);
    const py::object read = runtime("reader_of")(type.string());
    fill([&, texts = printed.finish()](size_t row) { return read(texts.text(row)); });
  }
  return values;
}

py::dict to_python(const std::vector<std::string>& names, const weir::Row& row) {
  py::dict values;
  for (size_t i = 0; i < names.size(); ++i) values[py::str(names[i])] = to_python(row[i]);
  return values;
}

py::object to_python(const weir::Value& value) {
  if (value.is_null()) return py::none();
  if (value.type().id == WEIR_ROWS) {
    py::list rows;
    weir::RowsReader reader(value);
    while (const std::optional<weir::Row> row = reader.next()) rows.append(to_python(reader.columns(), *row));
    return rows;
  }
  kit::ColumnBuilder one;
  one.reset(value.type(), 1);
  one.set(0, value);
  return to_python(one.finish())[0];
}

weir::Value from_python(py::handle value) {
  if (value.is_none()) return weir::Value();
  const auto [type, text] = runtime("spell")(value).cast<std::pair<std::string, std::string>>();
  return kit::parse_value(text, kit::parse_type(type));
}

void from_python(py::handle values, kit::ColumnBuilder& out, weir::Faults& faults) {
  const py::object spell = runtime("spell");
  size_t row = 0;
  for (const py::handle value : values) {
    try {
      if (value.is_none()) {
        out.set_null(row);
      } else if (PyBytes_Check(value.ptr()) != (out.type().id == WEIR_BYTES)) {
        // It would pass as hexadecimal digits.
        out.set_null(row);
        faults.push_back({row, WEIR_FAULT_ERROR,
                          weir::format("a {} is not a valid {}; use encode() or decode()",
                                       Py_TYPE(value.ptr())->tp_name, out.type())});
      } else if (PyUnicode_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr()) ||
                 PyFloat_CheckExact(value.ptr())) {
        kit::parse_into(std::string(py::str(value)), {}, out, row, faults);
      } else {
        kit::parse_into(std::string(py::str(py::tuple(spell(value))[1])), {}, out, row, faults);
      }
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception)) throw;
      out.set_null(row);
      faults.push_back({row, WEIR_FAULT_ERROR, py::str(error.value())});
    }
    ++row;
  }
}

}  // namespace script
