// A database that can only be read, and answers a query with its words. <weir/abi/sql.h> and
// <weir/abi/transaction.h> say what one that writes must do.
#include <weir/connector.hpp>
#include <weir/kit/builder.hpp>

namespace {

using Words = std::vector<std::string>;

[[noreturn]] void refuse_to_write() { throw weir::Error("this database can only be read"); }

class WordCursor : public weir::Cursor {
 public:
  explicit WordCursor(Words words) : words_(std::move(words)) {}

  const ArrowArray* fetch(size_t max_rows) override {
    const size_t rows = std::min(max_rows, words_.size() - next_);
    if (rows == 0) return nullptr;
    column_.reset(WEIR_STRING, rows);
    for (size_t row = 0; row < rows; ++row) column_.set_bytes(row, words_[next_++]);
    columns_.clear();
    columns_.add(column_.finish());
    return columns_.batch(rows);
  }

 private:
  Words words_;
  size_t next_ = 0;
  weir::kit::ColumnBuilder column_;
  weir::ColumnList columns_;
};

class WordSession : public weir::Session {
 public:
  explicit WordSession(std::string prefix) : prefix_(std::move(prefix)) {}

  void execute(const weir::Sql& script, weir::Results& results) override {
    results.columns({"word"});
    for (const std::string& word : answer(script)) {
      if (!results.row({weir::Value::of_text(word)})) break;
    }
  }
  weir::Schema describe(const weir::Sql& /*query*/, const weir::Schema& declared) override {
    if (!declared.empty()) throw weir::Error("its one column is always a string").hint("leave out 'columns'");
    return {{"word", WEIR_STRING}};
  }
  std::unique_ptr<weir::Cursor> read(const weir::Sql& query, const weir::Schema& /*columns*/) override {
    return std::make_unique<WordCursor>(answer(query));
  }

  std::optional<weir::Schema> describe_table(std::string_view /*table*/) override { return std::nullopt; }
  Words primary_key(std::string_view /*table*/) override { return {}; }
  void create_table(const weir::Table& /*table*/) override { refuse_to_write(); }
  std::unique_ptr<weir::Bulk> write(const weir::Table& /*table*/) override { refuse_to_write(); }

  // It declares no transaction support, so it joins one only with read_only: true, and is never asked to
  // decide.
  bool in_transaction() noexcept override { return false; }
  void begin(std::string_view /*id*/, uint32_t /*isolation*/) override {}
  void commit() override {}
  void rollback() override {}
  std::optional<std::string> mark(std::string_view /*marker*/, bool /*is_needed*/) override {
    return std::nullopt;
  }
  bool has_marker(std::string_view /*marker*/, std::string_view /*proof*/) override { return false; }
  void forget_markers(std::string_view /*prefix*/) override {}

 private:
  Words answer(const weir::Sql& query) const {
    Words words;
    for (const weir::Piece& piece : query.pieces()) {
      // A parameter is a value. Bind it, and never make it part of the statement's text.
      if (piece.kind != WEIR_PIECE_TEXT) throw weir::Error("this database takes no parameters or tables");
      for (const std::string& word : weir::split(piece.value.text(), ' ')) words.push_back(prefix_ + word);
    }
    return words;
  }

  std::string prefix_;
};

struct MyPlugin : weir::Connector {
  std::string prefix;

  static void describe(weir::Spec<MyPlugin>& spec) {
    spec.type("my_plugin").summary("A database that answers a query with its words.");
    spec.field("prefix", &MyPlugin::prefix).doc("Goes before each word.");
  }

  std::string identity() const override { return "my_plugin:" + prefix; }
  uint32_t isolation_levels() const noexcept override { return WEIR_ISOLATION_DEFAULT; }
  std::unique_ptr<weir::Session> open(weir::Context /*context*/, uint32_t /*flags*/) const override {
    return std::make_unique<WordSession>(prefix);
  }
};

}  // namespace

WEIR_PLUGIN("my_plugin", "0.1.0", MyPlugin)
