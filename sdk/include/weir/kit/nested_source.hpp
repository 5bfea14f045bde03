// The base of a source whose records are trees, in which each column has a path.
#pragma once

#include <weir/kit/text_source.hpp>

#include <atomic>
#include <list>

namespace weir::kit {

// What a key is compared by, in any letter case and spacing. `_id` is not `id`: records often have both.
std::string loose_key(std::string_view key);

// A key in a record that leads to some column.
struct PathStep {
  std::string name;
  std::string loose_name;
  size_t number = 0;  // among all the steps of its source
  std::list<PathStep> steps;
  std::vector<size_t> columns;         // whose value is here
  const PathStep* own_text = nullptr;  // its step text()
  const PathStep* all_text = nullptr;  // its step string()
  bool is_unnested = false;
  bool is_within_unnested = false;
  bool leads_to_unnested = false;  // or is it
};

// Where some keys of a record have led.
struct PathMatch {
  const PathStep* step = nullptr;  // null if no column is there
  uint32_t looseness = 0;          // 0 if each was spelt as in the path
};

// What the records of one file had at each step. Its pieces add to it at the same time.
class Sightings {
 public:
  enum Sign : uint8_t { present = 1, has_content = 2, has_unread_keys = 4 };

  Sightings(std::string path, size_t steps) : path_(std::move(path)), signs_(steps) {}

  void note(const PathStep& step, uint8_t signs) {
    if ((signs_[step.number].load(std::memory_order_relaxed) & signs) != signs) signs_[step.number] |= signs;
  }
  bool saw(const PathStep& step, Sign sign) const { return (signs_[step.number] & sign) != 0; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::vector<std::atomic<uint8_t>> signs_;
};

// Gathers the values of one record after another.
class RecordFiller {
 public:
  RecordFiller(const PathStep& root, size_t width, Sightings& sightings);

  // By its exact name, or else loosely. An attribute's key starts with @.
  PathMatch find(PathMatch parent, std::string_view key);
  // Of two values for a column, the one that is named more exactly stands.
  void set(PathMatch match, Cell value);
  // For an empty list, object or element, where columns would be.
  void count_empty_value() { ++value_count_; }
  // How many values the record has had so far, NULL or not.
  size_t value_count() const { return value_count_; }
  // After each element of the list that is unnested.
  void end_element(PathMatch list);
  // The record is no good.
  void spoil(std::string why) { problem_ = std::move(why); }
  void end_record(TextRows& rows, uint64_t place);
  // Forgets the record.
  void clear();

 private:
  static constexpr uint32_t unset = UINT32_MAX;

  void note_unnested(const PathStep& step);
  void refuse_repeats();

  const PathStep& root_;
  Sightings& sightings_;
  std::vector<Cell> cells_;
  std::vector<uint32_t> looseness_;  // of each cell's name
  std::vector<PathMatch> repeats_;   // which stand unless a more exact name follows
  size_t value_count_ = 0;
  std::vector<size_t> unnested_columns_;
  std::vector<Cell> elements_;
  uint32_t list_looseness_ = unset;
  std::string problem_;
};

class NestedSource : public TextSource {
 public:
  template <class T>
  static void describe_paths(Spec<T>& spec, std::string_view rows_doc) {
    describe_source(spec);
    spec.field("rows", &NestedSource::rows_).doc(rows_doc);
    spec.field("from", &NestedSource::paths_)
        .doc("COLUMN: PATH within a record, with / between its steps. By default, the column's name.");
    spec.field("unnest", &NestedSource::unnest_)
        .doc("The path of a list within a record, which gives a row for each element.");
    spec.field("on_missing_column", &NestedSource::on_missing_column_)
        .choices("fail ignore")
        .fallback("fail")
        .doc("For a column that no record of a file has. One that only some lack is NULL in those.");
  }

  void open(Context& context) override;
  void finish(Context& context) override;

 protected:
  const PathStep& root() const { return root_; }
  // Once for each file.
  Sightings& watch(const File& file) { return sightings_.emplace_back(file.path(), step_count_); }
  std::vector<std::string> rows_path() const { return split(rows_, '/'); }

 private:
  // From the root to its end.
  std::vector<PathStep*> steps_along(const std::vector<std::string>& path);

  std::string rows_;
  std::vector<Named<std::string>> paths_;
  std::string unnest_;
  std::string on_missing_column_;
  PathStep root_;
  size_t step_count_ = 1;
  std::vector<std::pair<std::string, std::vector<PathStep*>>> sought_;
  std::list<Sightings> sightings_;
};

}  // namespace weir::kit
