#include <weir/error.hpp>
#include <weir/kit/arrow.hpp>
#include <weir/kit/calendar.hpp>
#include <weir/kit/decimal.hpp>

#include "arrow_formats.hpp"

#include <cstdio>

namespace weir::kit {

namespace {

bool bit(const void* bits, size_t index) {
  return ((static_cast<const uint8_t*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

template <class Offset>
std::string_view text_between(const ArrowArray& array, size_t at) {
  const auto* offsets = static_cast<const Offset*>(array.buffers[1]);
  return {static_cast<const char*>(array.buffers[2]) + offsets[at],
          static_cast<size_t>(offsets[at + 1] - offsets[at])};
}

bool is_null(const ArrowArray& array, size_t at) {
  return array.null_count != 0 && array.buffers[0] != nullptr && !bit(array.buffers[0], at);
}

template <class T>
T load(const ArrowArray& array, size_t at) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + at * sizeof value, sizeof value);
  return value;
}

// Some rows of an array, on their way to the end of a column.
class Import {
 public:
  Import(const ArrowArray& array, size_t start, size_t count, ColumnBuilder& out, Faults& faults)
      : array_(array),
        start_(start + static_cast<size_t>(array.offset)),
        first_(out.size()),
        out_(out),
        faults_(faults) {
    out.resize(first_ + count);
  }

  void plain(std::string_view format) {
    const Type type = out_.type();
    if (format == "n") {
      for (size_t row = first_; row < out_.size(); ++row) out_.set_null(row);
    } else if (is_moment(format)) {
      moments(format);
    } else if (format == "u" || format == "z") {
      each([this](size_t at, size_t row) {
        return out_.set_bytes(row, text_between<int32_t>(array_, at)), true;
      });
    } else if (format == "U" || format == "Z") {
      each([this](size_t at, size_t row) {
        return out_.set_bytes(row, text_between<int64_t>(array_, at)), true;
      });
    } else if (type.id == WEIR_BOOL && format == "c") {
      each([this](size_t at, size_t row) { return out_.set_bool(row, load<int8_t>(array_, at) != 0), true; });
    } else if (type.has_views() || type.id == WEIR_BOOL) {
      const Column column(type, &array_);
      each([&](size_t at, size_t row) { return out_.set_bytes(row, column.bytes(at)), true; });
    } else {
      fixed();
    }
  }

  void coded(Type index_type, const Column& values) {
    const Column indexes(index_type, &array_);
    each([&](size_t at, size_t row) {
      uint64_t index = 0;
      indexes.bytes(at).copy(reinterpret_cast<char*>(&index), sizeof index);
      return out_.copy(row, values, index), true;
    });
  }

 private:
  // `take` says whether the value was kept exactly.
  template <class Take>
  void each(Take take) {
    for (size_t row = first_, at = start_, end = out_.size(); row < end; ++row, ++at) {
      if (is_null(array_, at)) {
        out_.set_null(row);
      } else if (!take(at, row)) {
        out_.set_null(row);
        faults_.push_back({row, WEIR_FAULT_ERROR, format("{} cannot hold it exactly", out_.type())});
      }
    }
  }

  // Another library's date or time may lie beyond ours.
  static bool is_day(int64_t day) { return day >= first_day && day <= last_day; }

  void fixed() {
    const Type type = out_.type();
    if (out_.size() == first_) return;
    std::memcpy(out_.values<char>() + first_ * type.width(),
                static_cast<const char*>(array_.buffers[1]) + start_ * type.width(),
                (out_.size() - first_) * type.width());
    if (type.id == WEIR_DATE) {
      each([this](size_t at, size_t) { return is_day(load<int32_t>(array_, at)); });
    } else if (type.id == WEIR_TIMESTAMP7) {
      const int64_t day = ticks_per_second(type) * seconds_per_day;
      each([&](size_t at, size_t) {
        const auto ticks = load<int64_t>(array_, at);
        return ticks >= first_day * day && ticks < (last_day + 1) * day;
      });
    } else if (type.id == WEIR_DECIMAL) {
      each([&](size_t at, size_t) { return fits_precision(load<Int128>(array_, at), type.precision); });
    } else if (array_.null_count != 0) {
      each([](size_t, size_t) { return true; });
    }
  }

  void moments(std::string_view format) {
    const int64_t given = ticks_per_second_of(format);
    const int64_t wanted = ticks_per_second(out_.type());
    const bool is_time = out_.type().id == WEIR_TIME;
    const int64_t day = wanted * seconds_per_day;
    const int64_t least = is_time ? 0 : first_day * day;
    const int64_t end = is_time ? day : (last_day + 1) * day;
    const bool is_narrow = has_32_bits(format);
    each([&](size_t at, size_t row) {
      int64_t& ticks = out_.values<int64_t>()[row];
      const int64_t value = is_narrow ? load<int32_t>(array_, at) : load<int64_t>(array_, at);
      if (given == wanted) ticks = value;
      return (given == wanted || change_unit(value, given, wanted, ticks)) && ticks >= least && ticks < end;
    });
  }

  const ArrowArray& array_;
  size_t start_;
  size_t first_;
  ColumnBuilder& out_;
  Faults& faults_;
};

std::optional<Type> type_of_format(const char* text) {
  const std::string_view format = text;
  int precision = 0;
  int scale = 0;
  int bits = 128;
  if (std::sscanf(text, "d:%d,%d,%d", &precision, &scale, &bits) >= 2 && bits == 128 && scale >= 0 &&
      scale <= precision)
    return Type::decimal(precision, scale);
  if (format == "tsn:") return WEIR_TIMESTAMP7;
  if (format.starts_with("ts")) return format.size() > 4 ? WEIR_TIMESTAMPTZ : WEIR_TIMESTAMP;
  if (format.starts_with("tt")) return WEIR_TIME;
  if (format == "u" || format == "U" || format == "n") return WEIR_STRING;
  if (format == "z" || format == "Z") return WEIR_BYTES;
  const auto* known = std::find(arrow_formats.begin() + 1, arrow_formats.end(), format);
  if (known == arrow_formats.end()) return std::nullopt;
  return static_cast<int>(known - arrow_formats.begin());
}

// Empty if there is no such key.
std::string_view metadata_value(const ArrowSchema& column, std::string_view key) {
  const char* next = column.metadata;
  const auto number = [&next] {
    int32_t value = 0;
    std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
    return value;
  };
  const auto text = [&] {
    const auto size = static_cast<size_t>(number());
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (int32_t pairs = next == nullptr ? 0 : number(); pairs > 0; --pairs) {
    const std::string_view name = text();
    const std::string_view value = text();
    if (name == key) return value;
  }
  return {};
}

}  // namespace

std::string_view arrow_extension(const ArrowSchema& column) {
  const std::string_view name = metadata_value(column, "ARROW:extension:name");
  if (name.empty()) return metadata_value(column, "ADBC:postgresql:typname");
  if (name != "arrow.opaque") return name;
  constexpr std::string_view key = "\"type_name\"";
  const std::string_view json = metadata_value(column, "ARROW:extension:metadata");
  const size_t key_start = json.find(key);
  if (key_start == std::string_view::npos) return name;
  const size_t start = json.find('"', key_start + key.size()) + 1;
  return json.substr(start, json.find('"', start) - start);
}

std::optional<Type> find_type_of_arrow(const ArrowSchema& column) {
  const std::string_view extension = arrow_extension(column);
  const std::string_view format = column.format;
  if (extension == "arrow.bool8" && format == "c") return WEIR_BOOL;
  if (extension == "hugeint" && format == "w:16") return Type::decimal(38, 0);
  // Any other type's numbers or bytes mean something else than they would to weir.
  const bool is_text = format == "u" || format == "U" || format == "vu";
  if (!extension.empty() && !is_text && extension != "arrow.uuid" && extension != "geoarrow.wkb")
    return std::nullopt;
  if (column.dictionary == nullptr) return type_of_format(column.format);
  const std::optional<Type> values = type_of_format(column.dictionary->format);
  return values && values->has_views() ? values : std::nullopt;
}

Type type_of_arrow(const ArrowSchema& column) {
  if (const std::optional<Type> type = find_type_of_arrow(column)) return *type;
  throw Error("the column '{}' has a type that weir lacks", column.name)
      .hint("cast it to a string, a number or a date");
}

void import_column(const ArrowSchema& column, const ArrowArray& batch, size_t child, ColumnBuilder& out,
                   Faults& faults) {
  const ArrowArray& array = *batch.children[child];
  Import import(array, static_cast<size_t>(batch.offset), static_cast<size_t>(batch.length), out, faults);
  if (column.dictionary == nullptr) return import.plain(column.format);
  ColumnBuilder values(out.type());
  Import(*array.dictionary, 0, static_cast<size_t>(array.dictionary->length), values, faults)
      .plain(column.dictionary->format);
  import.coded(type_of_format(column.format).value(), values.finish());
}

}  // namespace weir::kit
