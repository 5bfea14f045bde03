#include <weir/kit/header.hpp>
#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

namespace weir::kit {

namespace {

// An attribute serves for an element of its name.
std::string loose_key(std::string_view key) { return loosened(key.substr(key.starts_with('@') ? 1 : 0)); }

void mark_as_within(PathStep& step) {
  step.is_within_unnested = true;
  for (PathStep& inner : step.steps) mark_as_within(inner);
}

}  // namespace

const PathStep* PathStep::find(std::string_view key) const {
  const auto seen = [](const PathStep& step) {
    if (!step.was_seen.load(std::memory_order_relaxed)) step.was_seen = true;
    return &step;
  };
  for (const PathStep& step : steps) {
    if (step.name == key) return seen(step);
  }
  const std::string loose = steps.empty() ? "" : loose_key(key);
  for (const PathStep& step : steps) {
    if (step.loose_name == loose && (key.starts_with('@') || !step.name.starts_with('@'))) return seen(step);
  }
  return nullptr;
}

RecordFiller::RecordFiller(const PathStep& root, size_t width)
    : cells_(width, TextRows::null), is_set_(width) {
  note_unnested(root);
}

void RecordFiller::note_unnested(const PathStep& step) {
  if (step.is_within_unnested)
    unnested_columns_.insert(unnested_columns_.end(), step.columns.begin(), step.columns.end());
  for (const PathStep& inner : step.steps) note_unnested(inner);
}

void RecordFiller::set(const PathStep& step, Cell value) {
  for (const size_t column : step.columns) {
    if (std::exchange(is_set_[column], 1) != 0)
      spoil(format("it has '{}' more than once; if that is a list, set 'unnest' to its path", step.name));
    cells_[column] = value;
  }
}

void RecordFiller::end_element() {
  for (const size_t column : unnested_columns_) {
    elements_.push_back(std::exchange(cells_[column], TextRows::null));
    is_set_[column] = 0;
  }
}

// A record with no element still gives a row, so that it is not lost.
void RecordFiller::end_record(TextRows& rows, uint64_t place) {
  auto element = elements_.begin();
  do {
    for (size_t i = 0; element != elements_.end() && i < unnested_columns_.size(); ++i)
      cells_[unnested_columns_[i]] = *element++;
    if (!problem_.empty()) rows.refuse(TextRows::whole_row, problem_);
    rows.add(cells_, place);
  } while (element != elements_.end());
  std::fill(cells_.begin(), cells_.end(), TextRows::null);
  std::fill(is_set_.begin(), is_set_.end(), 0);
  elements_.clear();
  problem_.clear();
}

PathStep& NestedSource::step_at(const std::vector<std::string>& path) {
  PathStep* step = &root_;
  for (const std::string& name : path) {
    if (name == ".") continue;
    std::list<PathStep>& steps = step->steps;
    const auto known =
        std::find_if(steps.begin(), steps.end(), [&](const PathStep& other) { return other.name == name; });
    step = known != steps.end() ? &*known : &steps.emplace_back();
    step->name = name;
    step->loose_name = loose_key(name);
  }
  return *step;
}

void NestedSource::open(Context& /*context*/) {
  const Schema schema = columns();
  std::vector<std::vector<std::string>> paths;
  for (const Field& column : schema) paths.push_back({column.name});
  for (const Named<std::string>& given : paths_)
    paths[require_column(schema, given.name, given.node)] = split(given.value, '/');
  for (size_t column = 0; column < paths.size(); ++column) {
    PathStep& step = step_at(paths[column]);
    step.columns.push_back(column);
    sought_.emplace_back(join(paths[column], "/"), &step);
  }
  if (unnest_.empty()) return;
  PathStep& list = step_at(split(unnest_, '/'));
  if (&list == &root_ || (list.steps.empty() && list.columns.empty()))
    throw Error("no column is within '{}', which it unnests", unnest_)
        .hint("give one a path such as {}/NAME in 'from'", unnest_);
  list.is_unnested = true;
  mark_as_within(list);
}

void NestedSource::finish(Context& /*context*/) {
  if (on_missing_column_ != "fail" || !root_.was_seen) return;
  std::vector<std::string> missing;
  for (const auto& [path, step] : sought_) {
    if (!step->was_seen) missing.push_back(path);
  }
  if (missing.empty()) return;
  throw Error("no record in {} has '{}'", files().size() == 1 ? files()[0] : "its files",
              join(missing, "', '"))
      .of_kind(WEIR_PROBLEM_DATA)
      .hint("{}", missing.size() == sought_.size()
                      ? "if the records lie deeper, set 'rows' to their path"
                      : "check the name, give its path in 'from', or set on_missing_column: ignore");
}

}  // namespace weir::kit
