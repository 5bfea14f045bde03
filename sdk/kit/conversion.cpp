#include <weir/kit/conversion.hpp>
#include <weir/kit/decimal.hpp>
#include <weir/kit/print.hpp>

namespace weir::kit {

namespace {

std::vector<size_t> positions_of(const Schema& wanted, const Schema& input) {
  std::vector<size_t> positions;
  for (const Field& field : wanted) positions.push_back(find_column(input, field.name).value());
  return positions;
}

}  // namespace

Conversion::Conversion(const Schema& input, size_t position, Type to, const TextFormat& format)
    : position_(position), to_(to), format_(input[position].type.id == WEIR_STRING ? format : TextFormat()) {
  const Type from = input[position].type;
  const bool is_exact = from.is_integer() || from.id == WEIR_DECIMAL;
  const bool only_widens = (from.is_integer() && to.is_integer()) ||
                           (is_exact && to.id == WEIR_DECIMAL && to.scale >= from.scale) ||
                           (from.id == WEIR_STRING && to == Type()) ||
                           (from.id == WEIR_DATE && to.is_timestamp());
  if (from != to && only_widens) cast_.emplace(input, position, to);
}

Column Conversion::apply(const Batch& batch, Faults& faults) {
  if (cast_) return cast_->evaluate(batch, faults);
  Column column = batch[position_];
  if (column.type() == to_) return column;
  // A cast would round. By way of its digits, what does not fit shows.
  const bool is_flag = column.type().id == WEIR_BOOL && to_.is_number();
  const Column given = column;
  if (column.type().id != WEIR_STRING) {
    print_column(column, printed_);
    column = printed_.finish();
  }
  converted_.reset(to_, column.size());
  converted_.inherit_nulls(given);
  for (size_t row = 0; row < column.size(); ++row) {
    if (given.is_null(row)) continue;
    parse_into(!is_flag             ? column.text(row)
               : given.boolean(row) ? "1"
                                    : "0",
               format_, converted_, row, faults);
  }
  if (to_.is_float() && given.type().is_number()) find_rounded(given, faults);
  return converted_.finish();
}

// A float holds a number if its own shortest digits give that back.
void Conversion::find_rounded(const Column& given, Faults& faults) {
  const Type exact =
      given.type().is_float() ? given.type() : Type::decimal(max_precision, given.type().scale);
  const auto read = [exact](const Column& text, ColumnBuilder& out) {
    Faults unfit;
    out.reset(exact, text.size());
    for (size_t row = 0; row < text.size(); ++row)
      text.is_null(row) ? out.set_null(row) : parse_into(text.text(row), {}, out, row, unfit);
    return out.finish();
  };
  const Column before = read(printed_.finish(), before_);
  print_column(converted_.finish(), printed_);
  const Column after = read(printed_.finish(), after_);
  for (size_t row = 0; row < given.size(); ++row) {
    if (converted_.is_null(row) || (!after.is_null(row) && before.bytes(row) == after.bytes(row))) continue;
    faults.push_back(
        {row, WEIR_FAULT_TRUNCATION, format("{} would round {}", to_, to_text(given.value(row)))});
  }
}

Widening::Widening(const Schema& input, const std::vector<size_t>& positions, Schema output)
    : output_(std::move(output)) {
  for (size_t i = 0; i < output_.size(); ++i) casts_.emplace_back(input, positions[i], output_[i].type);
}

Widening::Widening(const Schema& input, const Schema& output)
    : Widening(input, positions_of(output, input), output) {}

Batch Widening::apply(const Batch& batch) {
  columns_.clear();
  for (size_t i = 0; i < casts_.size(); ++i) {
    Faults faults;
    columns_.add(casts_[i].evaluate(batch, faults));
    if (faults.empty()) continue;
    throw Error("column '{}': {}", output_[i].name, faults[0].message)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("give the inputs one type");
  }
  return {output_, columns_.batch(batch.rows())};
}

std::optional<Type> type_for_both(Type left, Type right) {
  // A float would round the other's digits.
  return left.is_float() != right.is_float() ? std::nullopt : Program::common_type(left, right);
}

Schema unite(const std::vector<const Schema*>& schemas, const std::vector<Located<std::string>>& inputs) {
  const auto require_columns = [&](size_t having, size_t needing) {
    for (const Field& field : *schemas[having]) {
      if (find_column(*schemas[needing], field.name)) continue;
      throw Error("'{}' has the column '{}', and '{}' has not", inputs[having].value, field.name,
                  inputs[needing].value)
          .at(inputs[needing].node)
          .hint("add it with a derived_column, as a typed NULL if need be");
    }
  };
  Schema united = *schemas[0];
  for (size_t i = 1; i < inputs.size(); ++i) {
    require_columns(0, i);
    require_columns(i, 0);
    for (Field& field : united) {
      const Type other = (*schemas[i])[find_column(*schemas[i], field.name).value()].type;
      const std::optional<Type> common = type_for_both(field.type, other);
      if (!common) {
        throw Error("the column '{}' is {} in '{}', and {} before it", field.name, other, inputs[i].value,
                    field.type)
            .at(inputs[i].node)
            .hint("convert one in a data_conversion");
      }
      field.type = *common;
    }
  }
  return united;
}

}  // namespace weir::kit
