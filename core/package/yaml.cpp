#include "core/package/yaml.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/utf8.hpp>

#include "core/package/overlay.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <filesystem>
#include <map>
#include <set>
#include <sstream>

namespace weir::core {

namespace {

constexpr uint64_t max_file_size = 64 << 20;
constexpr size_t max_aliased_size = 64 << 20;
constexpr size_t max_depth = 200;

constexpr std::string_view quoting_hint = "put the whole value in single quotes, as in key: 'value'";

struct SyntaxError : Error {
  SyntaxError(const Error& error, Place where) : Error(error), place(where) {}
  Place place;
};

std::string_view line_at(Place place) {
  const auto index = static_cast<size_t>(place.line - 1);
  return index < place.document->lines.size() ? std::string_view(place.document->lines[index]) : "";
}

size_t memory_of(const YamlNode& node, size_t depth) {
  if (depth > max_depth) return max_aliased_size + 1;
  size_t size = sizeof node + node.text.size() + node.key.size();
  for (const YamlNode& child : node.children) size += memory_of(child, depth + 1);
  return size;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(YamlFile& file) : file_(file) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true))
      throw SyntaxError(Error("a second document starts here").hint("keep one in each file"), at(mark));
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(YamlNode::Kind::empty, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw SyntaxError(Error("an alias refers to what contains it").hint("write the value out"), at(mark));
    aliased_size_ += memory_of(found->second, open_.size());
    if (aliased_size_ > max_aliased_size) {
      throw SyntaxError(Error("aliases expand to more than {} MiB, or nest too deep", max_aliased_size >> 20)
                            .hint("use fewer"),
                        at(mark));
    }
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = make(YamlNode::Kind::scalar, mark);
    node.text = value;
    node.is_quoted = tag == "!";
    add(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(YamlNode::Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(YamlNode::Kind::map, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    bool is_flow;
    std::optional<YamlNode> key;
    std::set<std::string> keys;
  };

  Place at(const YAML::Mark& mark) const { return {&file_.document, mark.line + 1, mark.column + 1}; }

  YamlNode make(YamlNode::Kind kind, const YAML::Mark& mark) const {
    YamlNode node;
    node.kind = kind;
    node.place = at(mark);
    const std::string_view line = line_at(node.place);
    if (static_cast<size_t>(mark.column) < line.size() && line[static_cast<size_t>(mark.column)] == '!') {
      throw SyntaxError(Error("YAML reads a leading ! as a tag, and would drop it").hint("{}", quoting_hint),
                        node.place);
    }
    return node;
  }

  void open(YamlNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor,
            YAML::EmitterStyle::value style) {
    if (open_.size() == max_depth)
      throw SyntaxError(Error("the file is nested more than {} deep", max_depth).hint("flatten it"),
                        at(mark));
    open_.push_back({make(kind, mark), anchor, style == YAML::EmitterStyle::Flow, std::nullopt, {}});
  }
  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      file_.root = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == YamlNode::Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else if (node.kind == YamlNode::Kind::scalar) {
      parent.key = std::move(node);
    } else {
      throw SyntaxError(Error("YAML reads this as a key that is not plain text").hint("{}", quoting_hint),
                        node.place);
    }
  }

  static void add_entry(Open& map, const YamlNode& key, YamlNode value) {
    const std::string_view line = line_at(key.place);
    const bool has_colon =
        trim(line.substr(std::min(static_cast<size_t>(key.place.column - 1) + key.text.size(), line.size())))
            .starts_with(':');
    if (map.is_flow && value.kind == YamlNode::Kind::empty && !has_colon && !key.is_quoted &&
        !map.node.children.empty()) {
      const YamlNode& before = map.node.children.back();
      if (before.kind == YamlNode::Kind::scalar && !before.is_quoted) {
        throw SyntaxError(
            Error("inside { }, YAML ends a value at its comma, so '{}' became a key", key.text)
                .hint("put the whole value in quotes, as in {}: '{},{}'", before.key, before.text, key.text),
            before.place);
      }
    }
    if (!map.keys.insert(key.text).second)
      throw SyntaxError(Error("'{}' is given twice", key.text).hint("remove one"), key.place);
    value.key = key.text;
    value.key_place = key.place;
    if (value.kind != YamlNode::Kind::scalar) value.place = key.place;
    map.node.children.push_back(std::move(value));
  }

  YamlFile& file_;
  bool started_ = false;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  size_t aliased_size_ = 0;
};

std::string_view hint_for(std::string_view line) {
  const auto has = [line](std::string_view text) { return line.contains(text); };
  if (has("\t")) return "indent with spaces, not tabs";
  if (has("${{") || has("@") || has("\"") || has(" ? ") || has("!")) return quoting_hint;
  return "check the indentation, and that each bracket and quote above is closed";
}

std::string read_text(const std::string& path, Document& document) {
  if (kit::require_file(path).stamp.size > max_file_size) {
    throw Error("the file is larger than {} MiB", max_file_size >> 20).hint("check that it is a package");
  }
  document.folder = original_of(std::filesystem::canonical(std::filesystem::absolute(path).parent_path()));
  std::string text = kit::File(path, kit::File::Mode::read).read_all();
  if (!kit::is_utf8(text) || text.contains('\0'))
    throw Error("the file is not UTF-8 text").hint("save it as UTF-8");
  if (text.starts_with(kit::byte_order_mark)) text.erase(0, kit::byte_order_mark.size());
  document.lines = split(text, '\n');
  for (std::string& line : document.lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return text;
}

}  // namespace

std::unique_ptr<YamlFile> read_yaml(const std::string& path, Diagnostics& diagnostics) {
  auto file = std::make_unique<YamlFile>();
  file->document.name = path;
  file->root.place = {&file->document};
  try {
    std::istringstream stream(read_text(path, file->document));
    YAML::Parser parser(stream);
    TreeBuilder builder(*file);
    while (parser.HandleNextDocument(builder)) {
    }
    file->is_sound = true;
  } catch (const SyntaxError& problem) {
    diagnostics.error(problem, problem.place);
  } catch (const YAML::Exception& problem) {
    const Place place{&file->document, problem.mark.line + 1, problem.mark.column + 1};
    diagnostics.error(Error("this is not valid YAML: {}", problem.msg).hint("{}", hint_for(line_at(place))),
                      place);
  } catch (...) {
    diagnostics.error(Error::current(), {&file->document});
  }
  return file;
}

}  // namespace weir::core
