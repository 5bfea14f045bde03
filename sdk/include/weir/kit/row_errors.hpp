// What a component does with a bad row: `on_error`, `on_truncation` and the `error` output.
#pragma once

#include <weir/component.hpp>
#include <weir/kit/builder.hpp>

namespace weir::kit {

// A base of each component that can reject a row.
struct ErrorPolicy {
  std::string on_error;
  std::string on_truncation;

  template <class T>
  static void describe_errors(Spec<T>& spec) {
    spec.field("on_error", &ErrorPolicy::on_error)
        .choices("fail redirect ignore")
        .fallback("fail")
        .doc("A bad value fails the task, sends its row to the `error` output, or becomes NULL.");
    spec.field("on_truncation", &ErrorPolicy::on_truncation)
        .choices("fail redirect ignore")
        .fallback("fail")
        .doc("A value that does not fit fails the task, sends its row to the `error` output, or is cut.");
  }

  bool redirects() const { return on_error == "redirect" || on_truncation == "redirect"; }
  void add_error_output(Ports& ports) const;
  // These columns, then error_column and error_message, then `more`. If nothing is redirected, a
  // clash of names is no error.
  Schema error_schema(Schema columns, const Schema& more = {}) const;
};

// The bad rows of one batch. Each worker has its own.
class RowErrors {
 public:
  struct Rejected {
    uint32_t row;
    uint32_t kind;
    std::string column;
    std::string message;
    bool fails;
  };

  explicit RowErrors(const ErrorPolicy& policy) : policy_(policy) {}

  // Takes the faults that were found in one column, and empties `faults`.
  void add(std::string_view column, Faults& faults);
  // For a fault that no NULL can stand in for, so that `ignore` fails too.
  void add_whole_row(size_t row, std::string message);

  // Ends the batch and keeps one cause for each row. Throws for the first row that fails the task,
  // which `place` names. Returns whether any row is redirected.
  bool settle(size_t rows, const std::function<std::string(size_t row)>& place);
  // The same for a transformation, which names a row by its values.
  bool settle(const Batch& input);

  // Takes the rows that `settle` redirected back, so that more faults can be added to the same batch.
  void reopen() { pending_ = settled_; }

  // These hold after `settle` has returned true, until the next `add`.
  std::span<const uint32_t> good_rows() const { return good_rows_; }
  std::span<const uint32_t> bad_rows() const { return bad_rows_; }
  // Adds error_column and error_message for the bad rows.
  void add_causes(ColumnList& columns);
  // Settles, and emits the good rows of `result` and the bad ones of `input`, on outputs 0 and 1.
  void emit(const Batch& input, const Batch& result, Emitter& emitter);
  // Emits the bad rows of a transformation's input.
  void redirect(const Batch& input, Emitter& emitter, size_t output);

 private:
  const ErrorPolicy& policy_;
  std::vector<Rejected> pending_;
  std::vector<Rejected> settled_;
  std::vector<uint32_t> good_rows_;
  std::vector<uint32_t> bad_rows_;
  ColumnBuilder error_columns_;
  ColumnBuilder error_messages_;
  RowPicker picker_;
};

// "item = 'Whisk'".
std::string describe_value(const Batch& batch, size_t column, size_t row);
// "id = 5, item = 'Whisk', ...": lets a person find a row that has no line number.
std::string describe_row(const Batch& batch, size_t row);

}  // namespace weir::kit
