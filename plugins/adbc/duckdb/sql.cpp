#include <weir/kit/sorter.hpp>
#include <weir/kit/spelling.hpp>

#include "engine.hpp"
#include "loading.hpp"
#include "reading.hpp"
#include "spill_folder.hpp"

namespace adbc {
namespace {

// A database of one component's own. It opens no files, as weir would not know what the flow had read.
class Workspace : public weir::Object {
  SpillFolder folder_;

 public:
  Workspace(const weir::Context& context, size_t memory_limit)
      : connection(context,
                   open_duckdb({{"temp_directory", folder_.path()},
                                {"memory_limit", weir::format("{}B", memory_limit)},
                                {"enable_external_access", "false"},
                                duckdb_true_types}),
                   duckdb_dialect) {}

  Connection connection;
};

class Sql : public weir::Component, public kit::MemoryLimit {
 public:
  static void describe(weir::Spec<Sql>& spec) {
    spec.type("sql").summary("Runs a DuckDB query on its inputs.").no_side_effects();
    spec.field("sql", &Sql::sql_).required().doc("One query. ${{ x }} is a bound parameter.");
    spec.field("inputs", &Sql::inputs_)
        .or_list()
        .fixed()
        .doc("A list of outputs, or TABLE: OUTPUT. By default its one input is the table `input`.");
    spec.field("columns", &Sql::declared_).doc("NAME: TYPE, for results that should have another type.");
    describe_memory(spec);
  }

  void ports(weir::Ports& ports) override {
    if (inputs_.empty()) ports.input();
    for (const weir::Named<std::string>& input : inputs_) ports.input(input.node);
    ports.parallel().produces().output();
  }

  void validate(weir::Context& context) { workspace_.emplace(context, memory_limit()); }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    if (!workspace_) return {};
    Connection& connection = workspace_->connection;
    weir::Schema declared;
    for (const auto& column : declared_) declared.push_back({column.name, column.value});
    try {
      for (size_t i = 0; i < std::max<size_t>(inputs_.size(), 1); ++i) add_table(connection, i);
      query_ = one_query(weir::Sql(context, sql_), duckdb_dialect);
      columns_ = describe_query(connection, query_, declared);
    } catch (const Error& error) {
      if (error.message().contains("disabled by configuration"))
        throw Error("the query can read only its inputs, and no file")
            .at(sql_)
            .hint("read the file with a source, and add that to 'inputs'");
      // Nothing that it lacks can appear later.
      throw Error("{}", error.message()).at(error.where()).at(sql_).hint("{}", error.advice());
    }
    for (const auto& column : declared_) kit::require_column(columns_, column.name, column.node);
    return {columns_};
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& /*context*/) override {
    return std::make_unique<Part>(*this);
  }

  void finish(weir::Context& /*context*/) override {
    result_.reset();
    tables_.clear();
    workspace_.reset();
  }

 private:
  class Part : public weir::Worker {
   public:
    explicit Part(Sql& owner) : owner_(owner) {}

    void process(size_t input, const weir::Batch& batch, weir::Emitter& /*emitter*/) override {
      chunks_.resize(owner_.tables_.size());
      if (!chunks_[input]) chunks_[input] = owner_.tables_[input]->chunk();
      chunks_[input]->add(batch.array());
    }
    void flush() override {
      for (size_t i = 0; i < chunks_.size(); ++i) {
        if (const auto chunk = std::move(chunks_[i])) owner_.tables_[i]->send(*chunk);
      }
    }

    bool claim() override {
      Statement& result = owner_.result();
      if (!importer_) importer_.emplace(result.schema(), owner_.columns_);
      slice_ = result.next(owner_.batch_rows());
      return slice_.rows > 0;
    }
    void produce(weir::Emitter& emitter) override { emitter.emit(0, importer_.value().take(slice_).array()); }

   private:
    Sql& owner_;
    std::vector<std::unique_ptr<weir::BulkChunk>> chunks_;
    std::optional<Importer> importer_;
    Slice slice_;
  };

  // A query may read an input twice, so each is stored.
  void add_table(Connection& connection, size_t input) {
    const weir::Named<std::string> given =
        inputs_.empty() ? weir::Named<std::string>{"input", "", {}} : inputs_[input];
    const std::string name = given.name.empty() ? given.value : given.name;
    if (name.contains('.'))
      throw Error("'{}' cannot be the name of a table", name)
          .at(given.node)
          .hint("write inputs: {TABLE: OUTPUT}");
    require_distinct_names(input_schema(input), given.node);
    connection.create_table(name, input_schema(input));
    tables_.push_back(open_bulk(connection, {name, input_schema(input)}, false));
  }

  Statement& result() {
    if (result_) return *result_;
    for (const auto& table : tables_) table->finish();
    result_.emplace(workspace_.value().connection, query_.text, query_.values).query();
    return *result_;
  }

  weir::SqlText sql_;
  kit::ColumnChoice inputs_;
  std::vector<weir::Named<weir::Type>> declared_;

  kit::SqlStatement query_;
  weir::Schema columns_;
  std::optional<Workspace> workspace_;
  std::vector<std::unique_ptr<weir::Bulk>> tables_;
  std::optional<Statement> result_;
};

}  // namespace

weir::Declarations declare_sql() { return weir::declare_all<Sql>(); }

}  // namespace adbc
