#include <weir/kit/print.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

namespace weir::kit {

void ErrorPolicy::add_error_output(Ports& ports) const {
  ports.output("error", redirects() ? WEIR_OUTPUT_MUST_BE_READ : 0);
}

Schema ErrorPolicy::error_schema(Schema columns, const Schema& more) const {
  Schema added{{"error_column", WEIR_STRING}, {"error_message", WEIR_STRING}};
  added.insert(added.end(), more.begin(), more.end());
  for (const Field& field : added) {
    if (redirects() || !find_column(columns, field.name)) add_column(columns, field, nullptr);
  }
  return columns;
}

void RowErrors::add(std::string_view column, Faults& faults) {
  for (Fault& fault : faults) {
    const std::string& action =
        fault.kind == WEIR_FAULT_TRUNCATION ? policy_.on_truncation : policy_.on_error;
    if (action == "ignore") continue;
    pending_.push_back({static_cast<uint32_t>(fault.row), fault.kind, std::string(column),
                        std::move(fault.message), action != "redirect"});
  }
  faults.clear();
}

void RowErrors::add_whole_row(size_t row, std::string message) {
  pending_.push_back(
      {static_cast<uint32_t>(row), WEIR_FAULT_ERROR, "", std::move(message), policy_.on_error != "redirect"});
}

bool RowErrors::settle(size_t rows, const std::function<std::string(size_t row)>& place) {
  if (pending_.empty()) return false;
  settled_ = std::exchange(pending_, {});
  // Among a row's causes, one that fails the task comes first.
  std::ranges::stable_sort(settled_, [](const Rejected& a, const Rejected& b) {
    return std::tie(a.row, b.fails) < std::tie(b.row, a.fails);
  });
  const auto same_row = [](const Rejected& a, const Rejected& b) { return a.row == b.row; };
  settled_.erase(std::ranges::unique(settled_, same_row).begin(), settled_.end());

  good_rows_.clear();
  bad_rows_.clear();
  uint32_t next = 0;
  for (const Rejected& rejected : settled_) {
    if (rejected.fails) {
      Error error("{}", rejected.message);
      if (!rejected.column.empty()) error.within(format("column '{}'", rejected.column));
      throw error.within(place(rejected.row))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("correct the data, or set {}: redirect and read the component's error output",
                rejected.kind == WEIR_FAULT_TRUNCATION ? "on_truncation" : "on_error");
    }
    while (next < rejected.row) good_rows_.push_back(next++);
    bad_rows_.push_back(next++);
  }
  while (next < rows) good_rows_.push_back(next++);
  return true;
}

bool RowErrors::settle(const Batch& input) {
  return settle(input.rows(), [&input](size_t row) { return describe_row(input, row); });
}

void RowErrors::add_causes(ColumnList& columns) {
  error_columns_.reset(WEIR_STRING, settled_.size());
  error_messages_.reset(WEIR_STRING, settled_.size());
  for (size_t i = 0; i < settled_.size(); ++i) {
    error_columns_.set_bytes(i, settled_[i].column);
    if (settled_[i].column.empty()) error_columns_.set_null(i);
    error_messages_.set_bytes(i, settled_[i].message);
  }
  columns.add(error_columns_.finish());
  columns.add(error_messages_.finish());
}

void RowErrors::redirect(const Batch& input, Emitter& emitter, size_t output) {
  ColumnList& columns = picker_.pick(input, bad_rows_);
  add_causes(columns);
  emitter.emit(output, columns.batch(bad_rows_.size()));
}

void RowErrors::emit(const Batch& input, const Batch& result, Emitter& emitter) {
  if (!settle(input)) return emitter.emit(0, result.array());
  emitter.emit(0, picker_.pick(result, good_rows_).batch(good_rows_.size()));
  redirect(input, emitter, 1);
}

std::string describe_value(const Batch& batch, size_t column, size_t row) {
  const Value value = batch[column].value(row);
  const bool is_text = value.type().has_views() && !value.is_null();
  return format("{} = {}", batch.schema()[column].name, is_text ? in_quotes(to_text(value)) : to_text(value));
}

std::string describe_row(const Batch& batch, size_t row) {
  constexpr size_t most_shown = 4;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(batch.width(), most_shown); ++i)
    parts.push_back(describe_value(batch, i, row));
  return format("the row with {}{}", join(parts), batch.width() > most_shown ? ", ..." : "");
}

}  // namespace weir::kit
