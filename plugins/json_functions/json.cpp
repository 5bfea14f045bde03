// Values from JSON text. Numbers keep their digits, and never pass through floating point.
#include <simdjson.h>
#include <weir/kit/functions.hpp>
#include <weir/kit/utf8.hpp>

#include <charconv>

namespace {

namespace kit = weir::kit;
namespace json = simdjson::ondemand;
using kit::Call;

// Such as $.lines[0]."unit price".
struct Path {
  struct Step {
    std::string key;
    std::optional<size_t> index;
  };

  explicit Path(std::string_view source) {
    std::string_view rest = source.substr(std::min<size_t>(source.size(), 1));
    bool is_sound = source.starts_with('$');
    while (is_sound && !rest.empty()) is_sound = take_step(rest, steps.emplace_back());
    if (!is_sound)
      throw weir::Error("{} is not a JSON path", kit::in_quotes(source))
          .hint(R"(write one such as $.lines[0]."unit price")");
  }

  static bool take_step(std::string_view& rest, Step& step) {
    const bool is_quoted = rest.starts_with(".\"");
    if (rest[0] == '.' && !is_quoted) {
      step.key = rest.substr(1, rest.find_first_of(".[]*\"", 1) - 1);
      rest.remove_prefix(step.key.size() + 1);
      return !step.key.empty();
    }
    const size_t close = is_quoted        ? rest.find('"', 2)
                         : rest[0] == '[' ? rest.find(']')
                                          : std::string_view::npos;
    if (close == std::string_view::npos) return false;
    if (is_quoted) {
      step.key = rest.substr(2, close - 2);
    } else if (const auto read = std::from_chars(&rest[1], &rest[close], step.index.emplace());
               read.ec != std::errc() || read.ptr != &rest[close]) {
      return false;
    }
    rest.remove_prefix(close + 1);
    return true;
  }

  std::vector<Step> steps;
};

// simdjson checks only what is asked for, so this visits everything: a document that is cut short or
// damaged after the wanted value is still an error.
class Reader {
 public:
  // Whether the text is JSON.
  bool read(std::string_view text, const Path& path) {
    path_ = &path;
    found_.reset();
    // As the one element of an array, a lone string or number is a value like any other.
    padded_.assign("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
    json::array wrapper;
    if (parser_.iterate(padded_.data(), text.size() + 2, padded_.size()).get(document_) ||
        document_.get_array().get(wrapper))
      return false;
    size_t count = 0;
    for (auto element : wrapper) {
      if (!visit(element, 0, true)) return false;
      ++count;
    }
    return count == 1 && document_.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  // None for null, and if nothing is at the path. It lasts until the next text is read.
  std::optional<std::string_view> found() const { return found_; }

  static constexpr size_t deepest = 500;

 private:
  bool visit(simdjson::simdjson_result<json::value> next, size_t depth, bool is_on_path) {
    if (depth > deepest || next.error()) return false;
    json::value value = next.value_unsafe();
    json::json_type type = json::json_type::null;
    if (value.type().get(type)) return false;
    const Path::Step* step = is_on_path && depth < path_->steps.size() ? &path_->steps[depth] : nullptr;
    std::string_view text = weir::trim(value.raw_json_token());
    if (type == json::json_type::object || type == json::json_type::array) {
      const char* end = nullptr;
      const bool is_sound = type == json::json_type::object ? visit_fields(value, depth, step)
                                                            : visit_elements(value, depth, step);
      if (!is_sound || document_.current_location().get(end)) return false;
      text = weir::trim({text.data(), end});
    } else if (type == json::json_type::string) {
      if (value.get_string().get(text)) return false;
    } else if (type == json::json_type::number) {
      if (value.get_double().error()) return false;
    } else if (text != "true" && text != "false") {
      return text == "null";
    }
    if (is_on_path && step == nullptr && !found_) found_ = text;
    return true;
  }

  bool visit_fields(json::value value, size_t depth, const Path::Step* step) {
    json::object object;
    if (value.get_object().get(object)) return false;
    for (auto field : object) {
      std::string_view key;
      if (field.unescaped_key().get(key) ||
          !visit(field.value(), depth + 1, step != nullptr && !step->index && step->key == key))
        return false;
    }
    return true;
  }

  bool visit_elements(json::value value, size_t depth, const Path::Step* step) {
    json::array array;
    if (value.get_array().get(array)) return false;
    size_t index = 0;
    for (auto element : array) {
      if (!visit(element, depth + 1, step != nullptr && step->index == index)) return false;
      ++index;
    }
    return true;
  }

  json::parser parser_;
  json::document document_;
  std::string padded_;
  const Path* path_ = nullptr;
  std::optional<std::string_view> found_;
};

void json_value(Call& call) {
  Reader reader;
  call.each_row([&](size_t row) {
    const auto* path = call.compiled<Path>(call.text(1, row), row);
    if (path == nullptr) return;
    if (!reader.read(call.text(0, row), *path))
      return call.fail(row, "{} is not JSON that nests at most {} deep", kit::in_quotes(call.text(0, row)),
                       Reader::deepest);
    const std::optional<std::string_view> found = reader.found();
    found ? call.out.set_bytes(row, *found) : call.out.set_null(row);
  });
}

void is_json(Call& call) {
  Reader reader;
  const Path whole("$");
  call.each_row([&](size_t row) { call.out.set_bool(row, reader.read(call.text(0, row), whole)); });
}

constexpr kit::FunctionEntry entries[] = {
    {"JSON_VALUE(json, path): the value at a path such as $.lines[0].sku, as a string; NULL for null or "
     "none. "
     "An object or array is given as JSON.",
     "ss", WEIR_STRING, json_value, kit::check_literal<Path, 1>},
    {"ISJSON(text): whether it is one whole JSON value.", "s", WEIR_BOOL, is_json},
};

}  // namespace

WEIR_PLUGIN("json_functions", WEIR_VERSION, kit::FunctionTable<entries>)
