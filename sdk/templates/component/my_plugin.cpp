#include <weir/component.hpp>
#include <weir/kit/builder.hpp>
#include <weir/kit/spelling.hpp>

namespace {

// Each thread has one, and reuses its memory from batch to batch.
class Measurer : public weir::Worker {
 public:
  explicit Measurer(size_t column) : column_(column) {}

  void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
    const weir::Column texts = batch[column_];
    sizes_.reset(WEIR_INT64, batch.rows());
    sizes_.inherit_nulls(texts);
    for (size_t row = 0; row < batch.rows(); ++row)
      sizes_.values<int64_t>()[row] = texts.is_null(row) ? 0 : static_cast<int64_t>(texts.text(row).size());
    columns_.clear();
    columns_.add(batch);
    columns_.add(sizes_.finish());
    emitter.emit(0, columns_.batch(batch.rows()));
  }

 private:
  size_t column_;
  weir::kit::ColumnBuilder sizes_;
  weir::ColumnList columns_;
};

struct MyPlugin : weir::Component {
  weir::Located<std::string> column;
  size_t position = 0;

  static void describe(weir::Spec<MyPlugin>& spec) {
    spec.type("my_plugin").summary("Adds the column `size`, with the bytes in a string.").no_side_effects();
    spec.field("column", &MyPlugin::column).required().fixed().doc("The string to measure.");
  }

  void ports(weir::Ports& ports) override { ports.input().output().parallel(); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    weir::Schema columns = input_schema();
    position = weir::kit::require_column(columns, column.value, column.node);
    if (columns[position].type.id != WEIR_STRING)
      throw weir::Error("'{}' is not a string", column.value).at(column.node).hint("convert it first");
    weir::kit::add_column(columns, {"size", WEIR_INT64}, column.node);
    return {columns};
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Measurer>(position);
  }
};

}  // namespace

WEIR_PLUGIN("my_plugin", "0.1.0", MyPlugin)
