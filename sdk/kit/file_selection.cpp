#include <weir/kit/file_selection.hpp>
#include <weir/kit/os.hpp>
#include <weir/kit/print.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/sql.hpp>

#include <filesystem>
#include <set>

namespace weir::kit {

namespace {

constexpr std::string_view wildcards = "*?[";

bool climbs(const std::string& value) {
  const std::vector<std::string> parts = split(value, '/');
  return std::count(parts.begin(), parts.end(), "..") > 0;
}

}  // namespace

FileSelection::FileSelection(const Context& context, const Located<Path>& setting)
    : path_(setting.value.text) {
  if (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
  bool has_wildcard = false;
  bool is_at_start = true;
  // The split that keeps values out of SQL's code keeps them out of a pattern too.
  const Sql parts(context, setting.node);
  for (const Piece& piece : parts.pieces()) {
    const std::string text = to_text(piece.value);
    const bool is_value = piece.kind != WEIR_PIECE_TEXT;
    const bool is_blank = trim(text).find_first_not_of(is_at_start ? "/" : "/.") == std::string_view::npos;
    if (is_value && (is_blank || (!is_at_start && climbs(text)))) has_doubtful_value_ = true;
    is_at_start = is_at_start && text.empty();
    for (const char c : text) {
      const bool is_special = wildcards.contains(c);
      if (c == '\\' || (is_value && (is_special || c == ']'))) pattern_ += '\\';
      pattern_ += c;
      has_wildcard = c != '/' && (has_wildcard || (is_special && !is_value));
    }
  }
  pattern_ = has_wildcard ? pattern_.substr(pattern_.rfind('/') + 1) : "";
}

std::string FileSelection::folder() const { return std::filesystem::path(path_).parent_path(); }

bool FileSelection::is_pattern() const { return !pattern_.empty() && !status_of(path_, Links::keep); }

std::vector<std::string> FileSelection::list() const {
  if (status_of(path_, Links::keep)) return {path_};
  std::vector<std::string> found;
  if (pattern_.empty()) return found;
  for (const FolderEntry& entry : list_folder(folder())) {
    if (entry.is_regular && matches_pattern(pattern_, entry.name)) found.push_back(entry.path);
  }
  std::ranges::sort(found);
  return found;
}

Error FileSelection::nothing_found() const {
  Error error(pattern_.empty() ? "there is no file '{}'" : "no file matches '{}'", path_);
  const std::string& literal_part = pattern_.empty() ? path_ : folder();
  if (literal_part.find_first_of("*?") == std::string::npos)
    return error.hint("check the path").may_appear_later();
  return error.hint("wildcards count only in the last part of a path, and not in what a ${{ }} gives")
      .may_appear_later();
}

std::vector<std::string> require_files(const Context& context, const std::vector<Located<Path>>& settings) {
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const Located<Path>& setting : settings) {
    try {
      const FileSelection selection(context, setting);
      const std::vector<std::string> found = selection.list();
      if (found.empty()) throw selection.nothing_found();
      for (const std::string& file : found) {
        require_file(file);
        if (!seen.insert(file).second)
          throw Error("'{}' would be read twice", file).hint("name each file once");
        files.push_back(file);
      }
    } catch (Error& error) {
      throw error.at(setting.node);
    }
  }
  return files;
}

Value path_as_value(const std::string& path) {
  if (!is_utf8(path)) throw Error("the name of '{}' is not UTF-8", path).hint("rename the file");
  return Value::of_text(path);
}

}  // namespace weir::kit
