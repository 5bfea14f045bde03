#include <weir/kit/conversion.hpp>
#include <weir/kit/row_errors.hpp>

#include "arrow_capsules.hpp"
#include "script.hpp"
#include "values.hpp"

#include <deque>

namespace script {

namespace {

namespace kit = weir::kit;
using weir::Error;

class Component : public weir::Component, public Script, public kit::ErrorPolicy {
 public:
  static void describe(weir::Spec<Component>& spec) {
    spec.type("script")
        .summary("Sets columns with the Python function each_row or each_batch.")
        .transactional();
    describe_script(spec);
    spec.field("columns", &Component::declared_)
        .fixed()
        .doc("NAME: TYPE, for each column that it adds or changes. The others pass as they are.");
    describe_errors(spec);
  }

  // Not in parallel, so that a script sees the rows in order, and may keep a state.
  void ports(weir::Ports& ports) override { add_error_output(ports.input().output().consumes()); }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    output_ = input_schema();
    for (const auto& [name, type, node] : declared_) {
      const size_t position =
          positions_.emplace_back(weir::find_column(output_, name).value_or(output_.size()));
      output_.resize(std::max(output_.size(), position + 1));
      output_[position] = {name, type};
      names_.push_back(name);
    }
    return {output_, error_schema(input_schema())};
  }

  void open(weir::Context& context) override {
    start(context);
    with_names(context, [this](py::dict& names) {
      takes_batches_ = names.contains("each_batch");
      if (takes_batches_ == names.contains("each_row"))
        throw Error("the script must define one of each_row and each_batch").hint("write def each_row(row):");
    });
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Runner>(*this, context);
  }

 private:
  class Runner : public weir::Worker {
   public:
    Runner(Component& owner, const weir::Context& context)
        : owner_(owner), context_(context), errors_(owner), built_(owner.names_.size()) {}

    void process(size_t /*input*/, const weir::Batch& batch, weir::Emitter& emitter) override {
      made_.clear();
      owner_.with_names(context_, [&](py::dict& names) {
        owner_.takes_batches_ ? run_batch(names, batch) : run_rows(names, batch);
      });
      const weir::Batch input(batch.schema(), owner_.takes_batches_
                                                  ? batch.array()
                                                  : picker_.pick(batch, sources_).batch(sources_.size()));
      if (input.rows() == 0) return;
      columns_.clear();
      columns_.add(input);
      for (size_t i = 0; i < made_.size(); ++i)
        owner_.positions_[i] < input.width() ? columns_.replace(owner_.positions_[i], made_[i])
                                             : columns_.add(made_[i]);
      errors_.emit(input, {owner_.output_, columns_.batch(input.rows())}, emitter);
    }

   private:
    void run_rows(py::dict& names, const weir::Batch& batch) {
      py::list columns;
      for (size_t i = 0; i < batch.width(); ++i) columns.append(to_python(batch[i]));
      const py::object rows = py::module_::import("builtins").attr("zip")(*columns);
      const py::tuple results =
          runtime("transform_rows")(names["each_row"], list_of(weir::names_of(batch.schema())), rows,
                                    list_of(owner_.names_), owner_.code(), owner_.run_state());
      const py::dict failures = results[2];
      const py::set writers = results[3];
      const auto has_written = [&](size_t row) { return writers.contains(sources_[row]); };
      sources_.clear();
      weir::Faults faults;
      for (const py::handle source : py::list(results[0])) {
        if (failures.contains(source))
          faults.push_back({sources_.size(), WEIR_FAULT_ERROR, py::str(failures[source])});
        sources_.push_back(source.cast<uint32_t>());
      }
      add_faults("", faults, has_written);
      for (size_t i = 0; i < built_.size(); ++i) {
        built_[i].reset(type_of(i), sources_.size());
        from_python(py::object(py::list(results[1])[i]), built_[i], faults);
        add_faults(owner_.names_[i], faults, has_written);
        made_.push_back(built_[i].finish());
      }
    }

    void run_batch(py::dict& names, const weir::Batch& batch) {
      const auto count_writes = [this] { return owner_.run_state().attr("sql_writes").cast<size_t>(); };
      const size_t writes_before = count_writes();
      const py::object given = to_arrow(batch);
      const py::object result = names["each_batch"](given);
      if (owner_.names_.empty()) {
        if (result.is_none() || result.is(given)) return;
        throw Error("each_batch returned something, and there are no 'columns' to take from it")
            .hint("declare them, or return None; only each_row can drop or add rows");
      }
      const bool has_written = count_writes() != writes_before;
      weir::Schema wanted;
      for (const auto& column : owner_.declared_) wanted.push_back({column.name, column.value});
      imported_ = from_arrow(result, wanted, batch.schema());
      conversions_.clear();
      for (size_t i = 0; i < imported_.size(); ++i) {
        auto& [column, faults] = imported_[i];
        if (column.size() != batch.rows())
          throw Error("each_batch was given {} rows, and returned {}", batch.rows(), column.size())
              .hint("return one for each, in their order");
        const weir::Schema own{{owner_.names_[i], column.type()}};
        weir::ColumnList alone;
        alone.add(column.finish());
        made_.push_back(
            conversions_.emplace_back(own, 0, type_of(i)).apply({own, alone.batch(batch.rows())}, faults));
        add_faults(owner_.names_[i], faults, [has_written](size_t /*row*/) { return has_written; });
      }
    }

    // A row that is set aside must have left nothing in the database.
    void add_faults(const std::string& column, weir::Faults& faults,
                    const std::function<bool(size_t row)>& has_written) {
      for (const weir::Fault& fault : faults) {
        const bool is_cut = fault.kind == WEIR_FAULT_TRUNCATION;
        if ((is_cut ? owner_.on_truncation : owner_.on_error) != "redirect" || !has_written(fault.row))
          continue;
        throw Error("{}; the row cannot be redirected, as sql() has already written for it", fault.message)
            .of_kind(WEIR_PROBLEM_DATA)
            .hint("check a row before writing, or write with a db_command after the script");
      }
      errors_.add(column, faults);
    }

    weir::Type type_of(size_t made) const { return owner_.declared_[made].value; }

    static py::list list_of(const std::vector<std::string>& texts) {
      py::list list;
      for (const std::string& text : texts) list.append(text);
      return list;
    }

    Component& owner_;
    weir::Context context_;
    kit::RowErrors errors_;
    std::vector<uint32_t> sources_;  // the input row of each result
    std::vector<kit::ColumnBuilder> built_;
    std::vector<Imported> imported_;
    std::deque<kit::Conversion> conversions_;
    std::vector<weir::Column> made_;
    kit::RowPicker picker_;
    weir::ColumnList columns_;
  };

  std::vector<weir::Named<weir::Type>> declared_;
  std::vector<std::string> names_;
  std::vector<size_t> positions_;
  weir::Schema output_;
  bool takes_batches_ = false;
};

}  // namespace

weir::Declarations declare_component() { return weir::declare_all<Component>(); }

}  // namespace script
