#include <weir/kit/header.hpp>
#include <weir/kit/nested_source.hpp>
#include <weir/kit/utf8.hpp>

namespace weir::kit {

namespace {

void mark_as_within(PathStep& step) {
  step.is_within_unnested = true;
  for (PathStep& inner : step.steps) mark_as_within(inner);
}

// A column is not missing if what would hold it is always empty.
bool is_missing(const std::vector<PathStep*>& path, const Sightings& file) {
  const auto absent = std::find_if(path.begin() + 1, path.end(), [&](const PathStep* step) {
    return !file.saw(*step, Sightings::present);
  });
  if (absent == path.end()) return false;
  const PathStep& holder = **(absent - 1);
  // An empty list may leave no trace, but under another name it would have left one.
  if ((*absent)->leads_to_unnested) return file.saw(holder, Sightings::has_unread_keys);
  return &holder == path[0] || file.saw(holder, Sightings::has_content);
}

}  // namespace

// An attribute serves for an element of its name.
std::string loose_key(std::string_view key) {
  if (key.starts_with('@')) key.remove_prefix(1);
  std::string loose = loosened(key);
  if (key.starts_with('_')) loose += '_';
  return loose;
}

RecordFiller::RecordFiller(const PathStep& root, size_t width, Sightings& sightings)
    : root_(root), sightings_(sightings), cells_(width, TextRows::null), looseness_(width, unset) {
  note_unnested(root);
}

void RecordFiller::note_unnested(const PathStep& step) {
  if (step.is_within_unnested)
    unnested_columns_.insert(unnested_columns_.end(), step.columns.begin(), step.columns.end());
  for (const PathStep& inner : step.steps) note_unnested(inner);
}

PathMatch RecordFiller::find(PathMatch parent, std::string_view key) {
  const std::list<PathStep>& steps = parent.step->steps;
  if (steps.empty()) return {};
  sightings_.note(*parent.step, Sightings::has_content);
  const auto found = [&](const PathStep& step, uint32_t looseness) {
    sightings_.note(step, Sightings::present);
    return PathMatch{&step, parent.looseness + looseness};
  };
  for (const PathStep& step : steps) {
    if (step.name == key) return found(step, 0);
  }
  const bool is_attribute = key.starts_with('@');
  const std::string loose = loose_key(key);
  for (const PathStep& step : steps) {
    if (step.loose_name == loose && (is_attribute || !step.name.starts_with('@')))
      return found(step, is_attribute && step.name == key.substr(1) ? 1 : 2);
  }
  if (!is_attribute) sightings_.note(*parent.step, Sightings::has_unread_keys);
  return {};
}

void RecordFiller::set(PathMatch match, Cell value) {
  ++value_count_;
  for (const size_t column : match.step->columns) {
    if (match.looseness > looseness_[column]) return;
    if (match.looseness == looseness_[column]) return repeats_.push_back(match);
    looseness_[column] = match.looseness;
    cells_[column] = value;
  }
}

void RecordFiller::refuse_repeats() {
  for (const auto& [step, looseness] : repeats_) {
    if (looseness != looseness_[step->columns[0]]) continue;
    spoil(format("it has '{}' more than once; if that is a list, set 'unnest' to its path", step->name));
    break;
  }
  repeats_.clear();
}

void RecordFiller::end_element(PathMatch list) {
  if (!repeats_.empty()) refuse_repeats();
  if (list.looseness < list_looseness_) elements_.clear();
  list_looseness_ = std::min(list_looseness_, list.looseness);
  for (const size_t column : unnested_columns_) {
    if (list.looseness == list_looseness_) elements_.push_back(cells_[column]);
    cells_[column] = TextRows::null;
    looseness_[column] = unset;
  }
}

// A record with no element still gives a row, so that it is not lost.
void RecordFiller::end_record(TextRows& rows, uint64_t place) {
  sightings_.note(root_, Sightings::present);
  if (!repeats_.empty()) refuse_repeats();
  if (value_count_ == 0 && problem_.empty())
    spoil("it has none of the columns; set 'rows' to the records' path, or read a column that all have");
  auto element = elements_.begin();
  do {
    for (size_t i = 0; element != elements_.end() && i < unnested_columns_.size(); ++i)
      cells_[unnested_columns_[i]] = *element++;
    if (!problem_.empty()) rows.refuse(TextRows::whole_row, problem_);
    rows.add(cells_, place);
  } while (element != elements_.end());
  clear();
}

void RecordFiller::clear() {
  std::ranges::fill(cells_, TextRows::null);
  std::ranges::fill(looseness_, unset);
  value_count_ = 0;
  elements_.clear();
  list_looseness_ = unset;
  problem_.clear();
}

std::vector<PathStep*> NestedSource::steps_along(const std::vector<std::string>& path) {
  std::vector<PathStep*> along{&root_};
  for (const std::string& name : path) {
    if (name == ".") continue;
    PathStep& parent = *along.back();
    auto step = std::ranges::find_if(parent.steps, [&](const PathStep& other) { return other.name == name; });
    if (step == parent.steps.end()) {
      step = parent.steps.emplace(step);
      step->name = name;
      step->loose_name = loose_key(name);
      step->number = step_count_++;
    }
    if (name == "text()") parent.own_text = &*step;
    if (name == "string()") parent.all_text = &*step;
    along.push_back(&*step);
  }
  return along;
}

void NestedSource::open(Context& /*context*/) {
  const Schema schema = columns();
  std::vector<std::vector<std::string>> paths;
  for (const Field& column : schema) paths.push_back({column.name});
  for (const Named<std::string>& given : paths_)
    paths[require_column(schema, given.name, given.node)] = split(given.value, '/');
  for (size_t column = 0; column < paths.size(); ++column) {
    const std::vector<PathStep*> steps = steps_along(paths[column]);
    steps.back()->columns.push_back(column);
    sought_.emplace_back(join(paths[column], "/"), steps);
  }
  if (unnest_.empty()) return;
  const std::vector<PathStep*> steps = steps_along(split(unnest_, '/'));
  for (PathStep* step : steps) step->leads_to_unnested = true;
  PathStep& list = *steps.back();
  if (&list == &root_ || (list.steps.empty() && list.columns.empty()))
    throw Error("no column is within '{}', which it unnests", unnest_)
        .hint("give one a path such as {}/NAME in 'from'", unnest_);
  list.is_unnested = true;
  mark_as_within(list);
}

void NestedSource::finish(Context& /*context*/) {
  if (on_missing_column_ != "fail") return;
  for (const Sightings& file : sightings_) {
    if (!file.saw(root_, Sightings::present)) continue;
    std::vector<std::string> missing;
    for (const auto& [path, steps] : sought_) {
      if (is_missing(steps, file)) missing.push_back(path);
    }
    if (missing.empty()) continue;
    throw Error("no record in {} has '{}'", file.path(), join(missing, "', '"))
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("{}", missing.size() == sought_.size()
                        ? "if the records lie deeper, set 'rows' to their path"
                        : "check the name, give its path in 'from', or set on_missing_column: ignore");
  }
}

}  // namespace weir::kit
