// Functions of NULLs and errors, and values that come from no column.
#include <weir/kit/utf8.hpp>
#include <weir/kit/visit.hpp>
#include <weir/program.hpp>

#include "functions.hpp"

#include <random>

namespace functions {
namespace {

void is_null(Call& call) {
  const uint8_t* validity = call[0].validity();
  for (size_t i = 0; i < (call.out.size() + 7) / 8; ++i)
    call.out.values<uint8_t>()[i] = validity == nullptr ? 0 : static_cast<uint8_t>(~validity[i]);
}

void first_not_null(Call& call) {
  weir::Column result = call[0];
  for (size_t i = 1; i < call.width() && result.validity() != nullptr; ++i) {
    call.scratch(i).choose(result.validity(), result, call[i]);
    result = call.scratch(i).finish();
  }
  call.give(result);
}

void as_first_type(weir::CallSite& site) {
  site.result.length = 0;
  std::ranges::fill(site.arguments, site.result);
}

void as_common_type(weir::CallSite& site) {
  for (const weir::Type type : site.arguments) {
    const std::optional<weir::Type> common = weir::Program::common_type(site.result, type);
    if (!common) throw weir::Error("{} and {} do not mix", site.result, type).hint("cast one of them");
    site.result = *common;
  }
  std::ranges::fill(site.arguments, site.result);
}

// In SQL, COALESCE("a", "b") names two columns. Here it would put the letter a in every row.
void bind_coalesce(weir::CallSite& site) {
  for (size_t i = 0; i + 1 < site.arguments.size(); ++i) {
    if (const auto text = kit::literal_text(site, i)) {
      throw weir::Error("the text {} is never NULL, so no argument after it would be used",
                        kit::in_quotes(*text))
          .hint("a column's name takes [brackets], not quotes");
    }
  }
  as_common_type(site);
}

void null_if(Call& call) {
  const weir::Column value = call[0];
  const weir::Column other = call[1];
  const auto are_equal = [&](size_t row) {
    if (!value.type().is_float()) return value.bytes(row) == other.bytes(row);
    return kit::visit_float(value.type(),
                            [&]<class T>(T) { return value.values<T>()[row] == other.values<T>()[row]; });
  };
  std::vector<uint32_t> rows(value.size());
  for (uint32_t row = 0; row < rows.size(); ++row)
    rows[row] =
        !value.is_null(row) && !other.is_null(row) && are_equal(row) ? kit::ColumnBuilder::no_row : row;
  call.out.take(value, rows);
}

void environment_variable(Call& call) {
  call.each_row([&](size_t row) {
    const char* value = std::getenv(std::string(call.text(0, row)).c_str());
    if (value == nullptr) return call.out.set_null(row);
    if (!kit::is_utf8(value))
      return call.fail(row, "the value of {} is not UTF-8", kit::in_quotes(call.text(0, row)));
    call.out.set_bytes(row, value);
  });
}

void new_id(Call& call) {
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device(), device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  call.each_row([&](size_t row) {
    call.set(2 * row, random());
    call.set(2 * row + 1, random());
    // The marks of version 4.
    uint8_t* bytes = call.out.values<uint8_t>() + 16 * row;
    bytes[6] = (bytes[6] & 0x0F) | 0x40;
    bytes[8] = (bytes[8] & 0x3F) | 0x80;
  });
}

using Entry = kit::FunctionEntry;

constexpr Entry entries[] = {
    {"ISNULL(x): whether x is NULL.", "*", WEIR_BOOL, is_null, nullptr, Entry::takes_nulls},
    {"REPLACENULL(x, y): x, or y as the type of x if x is NULL.", "**", kit::like_first_argument,
     first_not_null, as_first_type, Entry::takes_nulls | Entry::falls_back},
    {"COALESCE(x, y, ...): the first that is not NULL, as a type that holds them all.", "**+",
     kit::like_first_argument, first_not_null, bind_coalesce, Entry::takes_nulls | Entry::falls_back},
    {"NULLIF(x, y): x, or NULL if it equals y.", "**", kit::like_first_argument, null_if, as_common_type,
     Entry::takes_nulls},
    {"TRY(x): x, or NULL if computing it gives an error or a truncation.", "*", kit::like_first_argument,
     [](Call& call) { call.give(call[0]); }, [](weir::CallSite& site) { site.flags |= WEIR_CALL_FORGIVES; }},
    {"ENV(name): that environment variable, or NULL if it is not set.", "s", WEIR_STRING,
     environment_variable},
    {"NEWID(): a random uuid, new for each row. It is no secret.", "", WEIR_UUID, new_id, nullptr,
     Entry::varies_by_row},
};

}  // namespace
}  // namespace functions

WEIR_PLUGIN("functions", WEIR_VERSION, weir::kit::FunctionTable<functions::entries>,
            weir::Group<functions::declare_text_functions>, weir::Group<functions::declare_search_functions>,
            weir::Group<functions::declare_number_functions>, weir::Group<functions::declare_date_functions>,
            weir::Group<functions::declare_file_functions>)
