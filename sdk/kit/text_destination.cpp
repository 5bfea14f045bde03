#include <weir/kit/print.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/text_destination.hpp>

namespace weir::kit {

class TextDestination::Writer : public Worker {
 public:
  explicit Writer(TextDestination& owner) : owner_(owner), printed_(owner.columns_.positions.size()) {}

  void process(size_t /*input*/, const Batch& batch, Emitter& /*emitter*/) override {
    rows_.values.clear();
    rows_.texts.clear();
    for (size_t i = 0; i < printed_.size(); ++i) {
      const Column column = rows_.values.emplace_back(batch[owner_.columns_.positions[i]]);
      const bool is_text = column.type().id == WEIR_STRING;
      if (!is_text) print_column(column, printed_[i]);
      rows_.texts.push_back(is_text ? column : printed_[i].finish());
    }
    size_t row = 0;
    try {
      for (; row < batch.rows(); ++row) owner_.encode(rows_, row, text_);
    } catch (Error& error) {
      throw error.within(describe_row(batch, row)).of_kind(WEIR_PROBLEM_DATA);
    }
    count_ += batch.rows();
  }

  void flush() override {
    if (count_ > 0) owner_.write(owner_.draft_, text_.text(), std::exchange(count_, 0));
    text_.clear();
  }

 private:
  TextDestination& owner_;
  std::vector<ColumnBuilder> printed_;
  Rows rows_;
  TextBuffer text_;
  uint64_t count_ = 0;
};

std::vector<Schema> TextDestination::bind(Context& context) {
  columns_ = {input_schema(), choice_};
  if (!context.is_loading()) prepare(columns_.schema);
  return {};
}

void TextDestination::open(Context& context) {
  draft_ = target_.value().stage(context);
  begin(draft_);
}

std::unique_ptr<Worker> TextDestination::worker(Context& /*context*/) {
  return std::make_unique<Writer>(*this);
}

void TextDestination::finish(Context& context) {
  end(context, draft_);
  draft_.close();
}

}  // namespace weir::kit
