// The base of a source whose records are trees, in which each column has a path.
#pragma once

#include <weir/kit/text_source.hpp>

#include <atomic>
#include <list>

namespace weir::kit {

// A key in a record that leads to some column.
struct PathStep {
  std::string name;
  std::string loose_name;
  std::list<PathStep> steps;
  std::vector<size_t> columns;  // whose value is here
  bool is_unnested = false;
  bool is_within_unnested = false;
  mutable std::atomic<bool> was_seen = false;

  // By its exact name, or else in another letter case or spacing. Null if no column is there.
  const PathStep* find(std::string_view key) const;
};

// Gathers the values of one record after another.
class RecordFiller {
 public:
  RecordFiller(const PathStep& root, size_t width);

  void set(const PathStep& step, Cell value);
  // After each element of the list that is unnested.
  void end_element();
  // The record is no good.
  void spoil(std::string why) { problem_ = std::move(why); }
  void end_record(TextRows& rows, uint64_t place);

 private:
  void note_unnested(const PathStep& step);

  std::vector<Cell> cells_;
  std::vector<uint8_t> is_set_;
  std::vector<size_t> unnested_columns_;
  std::vector<Cell> elements_;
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
        .doc("For a column that no record has. One that only some lack is NULL in those.");
  }

  void open(Context& context) override;
  void finish(Context& context) override;

 protected:
  // Mark it as seen once there is a record.
  const PathStep& root() const { return root_; }
  std::vector<std::string> rows_path() const { return split(rows_, '/'); }

 private:
  PathStep& step_at(const std::vector<std::string>& path);

  std::string rows_;
  std::vector<Named<std::string>> paths_;
  std::string unnest_;
  std::string on_missing_column_;
  PathStep root_;
  std::vector<std::pair<std::string, const PathStep*>> sought_;
};

}  // namespace weir::kit
