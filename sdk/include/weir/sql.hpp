// SQL text whose values stay apart from its code.
#pragma once

#include <weir/abi/sql.h>
#include <weir/plugin.hpp>
#include <weir/rows.hpp>

namespace weir {

struct Piece {
  uint64_t kind;
  Value value;
};

class Sql {
 public:
  Sql() = default;
  explicit Sql(const weir_sql& sql) {
    for (uint64_t i = 0; i < sql.count; ++i)
      pieces_.push_back({sql.pieces[i].kind, Value(sql.pieces[i].value)});
  }
  // A setting with its ${{ }} evaluated now. `text`, such as a file's, stands in for the setting's own.
  Sql(const Context& context, Node setting, std::optional<std::string_view> text = std::nullopt) {
    const weir_str replacement = to_abi(text.value_or(""));
    const weir_piece_sink sink{
        this, [](void* self, const weir_piece* piece) {
          static_cast<Sql*>(self)->pieces_.push_back({piece->kind, Value(piece->value)});
        }};
    call(detail::settings().pieces, context.abi(), setting, text ? &replacement : nullptr, &sink);
  }

  Sql& code(std::string_view text) { return add(WEIR_PIECE_TEXT, text); }
  Sql& identifier(std::string_view name) { return add(WEIR_PIECE_IDENTIFIER, name); }
  Sql& value(Value bound) {
    pieces_.push_back({WEIR_PIECE_PARAMETER, std::move(bound)});
    return *this;
  }
  // TABLE or SCHEMA.TABLE.
  Sql& table(std::string_view name) {
    const size_t dot = name.find('.');
    if (dot != std::string_view::npos) identifier(name.substr(0, dot)).code(".");
    return identifier(name.substr(dot + 1));
  }

  const std::vector<Piece>& pieces() const { return pieces_; }
  std::vector<Piece>& pieces() { return pieces_; }

  // Lends the ABI's form of it to `use`.
  template <class Use>
  void lend(Use use) const {
    std::vector<weir_piece> lent;
    for (const Piece& piece : pieces_) lent.push_back({piece.kind, piece.value.abi()});
    const weir_sql sql{lent.data(), lent.size()};
    use(&sql);
  }

 private:
  Sql& add(uint64_t kind, std::string_view text) {
    pieces_.push_back({kind, Value::of_text(text)});
    return *this;
  }

  std::vector<Piece> pieces_;
};

struct Table {
  std::string name;
  Schema columns;
  std::vector<std::string> keys{};

  static Table from(const weir_table& given) {
    Table table{std::string(from_abi(given.name)), from_abi(given.columns)};
    for (uint64_t i = 0; i < given.key_count; ++i) table.keys.emplace_back(from_abi(given.keys[i]));
    return table;
  }
  template <class Use>
  void lend(Use use) const {
    LentSchema lent_columns(columns);
    std::vector<weir_str> lent_keys;
    for (const std::string& key : keys) lent_keys.push_back(to_abi(key));
    const weir_table table{sizeof table, to_abi(name), *lent_columns.get(), lent_keys.data(),
                           lent_keys.size()};
    use(&table);
  }
};

// Receives what a script's statements give, and by default drops it. No member may throw.
class Results : public Object {
 public:
  virtual void columns(const std::vector<std::string>& /*names*/) {}
  // Returns whether it wants more of that set's rows.
  virtual bool row(const Row& /*values*/) { return false; }
  virtual void affected(uint64_t /*rows*/) {}
};

}  // namespace weir
