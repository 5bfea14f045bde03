#include <weir/kit/spelling.hpp>

namespace weir::kit {

namespace {

// Edits from one to the other, where swapping two neighbours is one edit.
size_t distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) previous[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], before[j - 2] + 1);
      }
    }
    before.swap(previous);
    previous.swap(current);
  }
  return previous[b.size()];
}

}  // namespace

std::optional<std::string> closest(std::string_view name, const std::vector<std::string>& known) {
  constexpr size_t longest_name = 200;
  if (name.size() > longest_name) return std::nullopt;
  std::optional<std::string> best;
  size_t limit = std::clamp<size_t>(name.size() / 3, 1, 3);
  for (const std::string& candidate : known) {
    if (candidate.size() > name.size() + limit) continue;
    const size_t edits = distance(ascii_lower(name), ascii_lower(candidate));
    if (edits < limit || (edits == limit && !best)) {
      best = candidate;
      limit = edits;
    }
  }
  return best;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known, std::string_view plural) {
  constexpr size_t most_listed = 30;
  if (const auto near = closest(name, known)) return format("did you mean '{}'?", *near);
  if (known.empty()) return format("there are no {}", plural);
  if (known.size() <= most_listed) return format("the {} are: {}", plural, join(known));
  return format("the {} are: {}, ...", plural, join({known.begin(), known.begin() + most_listed}));
}

size_t require_name(const std::vector<std::string>& columns, std::string_view name, const weir_node* where) {
  const auto is_it = [lower = ascii_lower(name)](const std::string& column) {
    return ascii_lower(column) == lower;
  };
  const auto found = std::ranges::find_if(columns, is_it);
  for (size_t position = 0; found == columns.end() && position < columns.size(); ++position) {
    if (name == format("#{}", position + 1)) return position;
  }
  if (found == columns.end())
    throw Error("there is no column '{}'", name).at(where).hint("{}", suggest(name, columns, "columns"));
  if (std::any_of(std::next(found), columns.end(), is_it))
    throw Error("there are two columns named '{}'", name)
        .at(where)
        .hint("give one of them another name, with AS");
  return static_cast<size_t>(found - columns.begin());
}

size_t require_column(const Schema& schema, std::string_view name, const weir_node* where) {
  if (const auto position = find_column(schema, name)) return *position;
  throw Error("there is no column '{}'", name)
      .at(where)
      .hint("{}", suggest(name, names_of(schema), "columns"));
}

void add_column(Schema& schema, Field field, const weir_node* where) {
  if (find_column(schema, field.name)) {
    throw Error("there would be two columns named '{}'", field.name)
        .at(where)
        .hint("give one of them another name");
  }
  schema.push_back(std::move(field));
}

ChosenColumns::ChosenColumns(const Schema& input, const ColumnChoice& choice) {
  if (choice.empty()) {
    schema = input;
    for (size_t i = 0; i < input.size(); ++i) positions.push_back(i);
  }
  for (const Named<std::string>& entry : choice) {
    positions.push_back(require_column(input, entry.value, entry.node));
    add_column(schema, {entry.name.empty() ? entry.value : entry.name, input[positions.back()].type},
               entry.node);
  }
}

}  // namespace weir::kit
