#include <weir/component.hpp>
#include <weir/kit/table_columns.hpp>

#include "query.hpp"
#include "reference.hpp"
#include "settings.hpp"

#include <map>
#include <mutex>
#include <set>

namespace lookup {
namespace {

using weir::Database;
using weir::Error;

// The references that an execution's flows share.
class SharedCaches : public weir::Object {
 public:
  using Interface = SharedCaches;
  static constexpr std::string_view kind = "cache";
  static const void* table(std::string_view /*id*/) { return nullptr; }
  static void describe(weir::Spec<SharedCaches>& spec) {
    spec.type("lookup").summary("Keeps the references of lookups with cache: shared.").no_side_effects();
  }

  // No lock is held while it loads, as that may wait for a database which another flow has.
  std::shared_ptr<Reference> find_or_load(const std::string& name,
                                          const std::function<std::shared_ptr<Reference>()>& load) {
    std::unique_lock lock(mutex_);
    if (const auto found = references_.find(name); found != references_.end()) return found->second;
    lock.unlock();
    const std::shared_ptr<Reference> loaded = load();
    lock.lock();
    return references_.try_emplace(name, loaded).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Reference>> references_;
};

class Lookup : public weir::Component, public Settings {
 public:
  static void describe(weir::Spec<Lookup>& spec) {
    spec.type("lookup")
        .summary("Adds columns from the reference's row that has the same key.")
        .transactional();
    describe_lookup(spec);
  }

  void ports(weir::Ports& ports) override {
    require_sense();
    if (reference.node) ports.input(reference.node);
    row_input_ = reference.node ? 1 : 0;
    if (!inserts() && !asks_by_key()) ports.parallel();
    ports.input().output().output("no_match", on_no_match == "redirect" ? WEIR_OUTPUT_MUST_BE_READ : 0);
  }

  void validate(weir::Context& context) {
    if (!connection) return;
    const Database database(context, connection, inserts() ? WEIR_USE_WRITE : WEIR_USE_READ);
    weir::Schema types;
    for (const auto& column : declared) types.push_back({column.name, column.value});
    try {
      const Query& query = query_.emplace(
          database, sql ? weir::Sql(context, sql) : weir::Sql().code("select * from ").table(target.value),
          types);
      for (const auto& column : declared) kit::require_column(query.columns(), column.name, column.node);
      if (inserts()) table_columns_ = kit::require_table(database, target);
    } catch (Error& error) {
      throw error.at(sql).at(target.node);
    }
  }

  std::vector<weir::Schema> bind(weir::Context& context) override {
    limit_ = memory_limit();
    if (connection && !query_) return {};
    const weir::Schema& theirs = query_ ? query_->columns() : input_schema(0);
    const weir::Schema& ours = input_schema(row_input_);
    const auto [our_key, their_key] = kit::paired_by(ours, theirs, keys);
    key_ = our_key;
    shape_.title = query_ ? "the reference" : weir::format("'{}'", reference.value);
    shape_.matches_nulls = match_nulls;
    shape_.takes_first = on_duplicate == "first";
    shape_.rule = {ignore_case, ignore_trailing_spaces};
    weir::Schema output = ours;
    if (!add.empty()) taken_ = {theirs, add};
    for (size_t i = 0; i < add.size(); ++i) kit::add_column(output, taken_.schema[i], add[i].node);
    shape_.added_count = add.size();
    for (const kit::KeyColumn& column : their_key)
      shape_.key.push_back({take(theirs, column.position), column.type});
    if (range) bind_range(context, ours, theirs);
    shape_.columns = taken_.schema;
    if (query_ && !query_->narrow_by(ours, our_key, their_key, *this) && asks_by_key()) {
      throw Error("the database cannot be asked for these keys, as it may compare their type in another way")
          .at(cache.node)
          .hint("use cache: full, or a key of integers or text on both sides");
    }
    if (inserts()) bind_members(context, ours);
    return {output, ours};
  }

  void open(weir::Context& context) override {
    if (connection) database_.emplace(context, connection, inserts() ? WEIR_USE_WRITE : WEIR_USE_READ);
    const auto load = [&] {
      auto loaded = std::make_shared<Reference>(context, shape_);
      if (!query_ || !database_) return loaded;
      if (!asks_by_key())
        query_->read_all(*database_, [&](const weir::Batch& rows) {
          context.stop_if_cancelled();
          loaded->add(narrow(rows));
        });
      loaded->seal();
      return loaded;
    };
    reference_ = cache.value != "shared"
                     ? load()
                     : static_cast<SharedCaches*>(context.shared(SharedCaches::kind, "lookup").instance)
                           ->find_or_load(shared_name(), load);
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Matcher>(*this, context);
  }

 private:
  class Matcher : public weir::Worker {
   public:
    Matcher(Lookup& lookup, const weir::Context& context)
        : lookup_(lookup),
          context_(context),
          keys_(context, lookup.input_schema(lookup.row_input_), lookup.key_, lookup,
                kit::KeyEncoder::Use::equality),
          points_(context, lookup.input_schema(lookup.row_input_), lookup.point_, lookup,
                  kit::KeyEncoder::Use::equality),
          held_(lookup.shape_.columns),
          added_(lookup.add.size()) {}

    void process(size_t input, const weir::Batch& batch, weir::Emitter& emitter) override {
      if (input == lookup_.row_input_) return match(batch, emitter);
      // Held until this chunk's turn, so that "first" does not depend on the threads.
      columns_.clear();
      for (const size_t position : lookup_.taken_.positions) columns_.add(batch[position]);
      held_.add({lookup_.shape_.columns, columns_.batch(batch.rows())});
    }

    void flush() override {
      if (held_.count() == 0) return;
      lookup_.reference_->add(held_.batch());
      held_.clear();
    }

   private:
    void match(const weir::Batch& batch, weir::Emitter& emitter) {
      if (!lookup_.query_) std::call_once(lookup_.sealing_, [this] { lookup_.reference_->seal(); });
      const kit::Keys& keys = keys_.encode(batch);
      if (lookup_.asks_by_key() || lookup_.inserts()) lookup_.fetch_missing(context_, batch, keys);
      const Reference& rows = *lookup_.reference_;
      rows.find_keys(keys, entries_);
      rows.find_rows(lookup_.range ? &points_.encode(batch) : nullptr, entries_);
      matched_.clear();
      unmatched_.clear();
      const bool keeps_all = lookup_.on_no_match == "ignore";
      for (uint32_t row = 0; row < entries_.size(); ++row)
        (keeps_all || entries_[row] != Reference::absent ? matched_ : unmatched_).push_back(row);
      if (!unmatched_.empty() && lookup_.on_no_match != "redirect")
        throw lookup_.no_match(batch, unmatched_[0]);

      columns_.clear();
      columns_.add(batch);
      weir::ColumnList& columns = unmatched_.empty() ? columns_ : picker_.pick(batch, matched_);
      if (!keeps_all) std::erase(entries_, Reference::absent);
      for (size_t i = 0; i < added_.size(); ++i) {
        added_[i].take(rows.added(i), entries_);
        columns.add(added_[i].finish());
      }
      emitter.emit(0, columns.batch(matched_.size()));
      if (!unmatched_.empty()) emitter.emit(1, picker_.pick(batch, unmatched_).batch(unmatched_.size()));
    }

    Lookup& lookup_;
    weir::Context context_;
    kit::KeyEncoder keys_;
    kit::KeyEncoder points_;
    kit::HeldRows held_;
    std::vector<uint32_t> entries_;
    std::vector<uint32_t> matched_;
    std::vector<uint32_t> unmatched_;
    std::vector<kit::ColumnBuilder> added_;
    weir::ColumnList columns_;
    kit::RowPicker picker_;
  };

  // Returns its place among the columns that are taken.
  size_t take(const weir::Schema& theirs, size_t position) {
    taken_.schema.push_back(theirs[position]);
    taken_.positions.push_back(position);
    return taken_.positions.size() - 1;
  }

  void bind_range(const weir::Context& context, const weir::Schema& ours, const weir::Schema& theirs) {
    const auto position_of = [&](const weir::Schema& schema, std::string_view key) {
      return kit::require_column(schema, range.find(key).source(), range.find(key));
    };
    const size_t point = position_of(ours, "column");
    weir::Type type = ours[point].type;
    for (const std::string_view end : {"from", "to"}) {
      const weir::Field bound = taken_.schema[take(theirs, position_of(theirs, end))];
      const std::optional<weir::Type> common = kit::type_for_both(type, bound.type);
      if (!common || common->has_views()) {
        throw Error("'{}' is {}, and the reference's '{}' is {}", ours[point].name, ours[point].type,
                    bound.name, bound.type)
            .at(range.find(end))
            .hint("a range needs numbers, dates or times on both sides");
      }
      type = *common;
    }
    point_ = {{point, type}};
    shape_.range = type;
    shape_.includes_end = context.value(range.find("includes_to")).as<bool>();
  }

  void bind_members(const weir::Context& context, const weir::Schema& ours) {
    const auto add_member = [&](const std::string& name, weir::Type type, weir::Node where) {
      kit::add_column(members_, {kit::column_in(target.value, table_columns_, name, where).name, type},
                      where);
    };
    for (size_t i = 0; i < keys.size(); ++i)
      add_member(keys[i].value, ours[key_[i].position].type, keys[i].node);
    for (const auto& column : inferred)
      add_member(column.name, programs_.emplace_back(context, column.value, ours).type(), column.node);
  }

  weir::Batch narrow(const weir::Batch& rows) {
    narrowed_.clear();
    for (const size_t position : taken_.positions) narrowed_.add(rows[position]);
    return {shape_.columns, narrowed_.batch(rows.rows())};
  }

  // All that decides what the reference holds.
  std::string shared_name() const {
    std::string name =
        weir::format("{}\n{}{} {} {} {} {} {} {}", database_.value().identity(), query_.value().text(),
                     shape_.added_count, match_nulls, ignore_case, ignore_trailing_spaces, on_duplicate,
                     shape_.includes_end, shape_.range.value_or(weir::Type()));
    for (size_t i = 0; i < taken_.schema.size(); ++i)
      name += weir::format(" {} {}", taken_.positions[i], taken_.schema[i].type);
    for (const kit::KeyColumn& column : shape_.key) name += weir::format(" {}", column.type);
    return name;
  }

  Error no_match(const weir::Batch& batch, size_t row) const {
    kit::KeyColumns shown = key_;
    shown.insert(shown.end(), point_.begin(), point_.end());
    return Error("{} has no match for {}", shape_.title, kit::describe_key(batch, row, shown))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("{}", inserts() ? "a member is inferred only for a key that is not NULL and has no row, and "
                                "the query must then find it"
                              : "add it to the reference, or set on_no_match to redirect or ignore");
  }

  // Asks for each key that is wanted, by the first row that has it. `before` may add them to the table.
  template <class IsWanted, class Before>
  void ask(const weir::Batch& batch, const kit::Keys& wanted, IsWanted is_wanted, Before before) {
    std::vector<uint32_t> entries;
    reference_->find_keys(wanted, entries);
    std::vector<uint32_t> rows;
    const auto fetch = [&] {
      before(rows);
      query_.value().read_for(database_.value(), batch, rows,
                              [&](const weir::Batch& found) { reference_->add(narrow(found)); });
      reference_->seal();
    };
    std::set<std::string_view> asked;
    for (uint32_t row = 0; row < entries.size(); ++row) {
      if ((wanted.has_null(row) && !match_nulls) || !is_wanted(entries[row]) ||
          !asked.insert(wanted[row]).second)
        continue;
      reference_->expect(wanted, row);
      rows.push_back(row);
      if (rows.size() < query_.value().keys_at_once()) continue;
      fetch();
      rows.clear();
    }
    if (!rows.empty()) fetch();
  }

  void fetch_missing(const weir::Context& context, const weir::Batch& batch, const kit::Keys& wanted) {
    if (cache.value == "none" || (asks_by_key() && reference_->memory() > limit_))
      (reference_ = std::make_shared<Reference>(context, shape_))->seal();
    const auto lacks_rows = [&](uint32_t entry) { return !reference_->has_rows(entry); };
    // Before it inserts, it asks even what it knows: another component may have added the member since.
    ask(
        batch, wanted,
        [&](uint32_t entry) { return inserts() ? lacks_rows(entry) : entry == Reference::absent; },
        [](const auto& /*rows*/) {});
    if (inserts())
      ask(batch, wanted, lacks_rows,
          [&](const std::vector<uint32_t>& rows) { insert_members(context, batch, rows); });
  }

  void insert_members(const weir::Context& context, const weir::Batch& batch,
                      std::span<const uint32_t> rows) {
    kit::RowPicker picker;
    const weir::Batch strangers(batch.schema(), picker.pick(batch, rows).batch(rows.size()));
    weir::ColumnList columns;
    for (const kit::KeyColumn& column : key_) columns.add(strangers[column.position]);
    for (size_t i = 0; i < programs_.size(); ++i) {
      weir::Faults faults;
      columns.add(programs_[i].evaluate(strangers, faults));
      if (!faults.empty())
        throw Error("for {}: {}", kit::describe_key(strangers, faults[0].row, key_), faults[0].message)
            .at(inferred[i].node)
            .of_kind(WEIR_PROBLEM_DATA);
    }
    kit::insert_rows(database_.value(), target, table_columns_, {members_, columns.batch(rows.size())});
    context.count(weir::format("inferred in {}", target.value), rows.size());
  }

  size_t row_input_ = 0;
  std::optional<Query> query_;
  weir::Schema table_columns_;
  kit::KeyColumns key_;    // in the rows, as is the next
  kit::KeyColumns point_;  // what a range must hold
  kit::ChosenColumns taken_;
  Shape shape_;
  weir::Schema members_;
  std::vector<weir::Program> programs_;
  size_t limit_ = 0;

  std::optional<Database> database_;
  std::shared_ptr<Reference> reference_;
  std::once_flag sealing_;
  weir::ColumnList narrowed_;
};

}  // namespace
}  // namespace lookup

WEIR_PLUGIN("lookup", WEIR_VERSION, lookup::Lookup, lookup::SharedCaches)
