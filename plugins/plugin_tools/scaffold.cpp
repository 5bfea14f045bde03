#include "scaffold.hpp"

#include <weir/engine.hpp>
#include <weir/kit/os.hpp>

#include "check.hpp"

namespace plugin_tools {

namespace {

namespace kit = weir::kit;
using weir::Error;

// Each is KIND/FILE, or a FILE that all kinds have.
constexpr std::pair<std::string_view, std::string_view> templates[] = {
#include "templates.inc"
};

std::string in_camel_case(const std::string& name) {
  std::string text;
  for (const std::string& word : weir::split(name, '_'))
    text += word.empty() ? "" : weir::ascii_upper(word.substr(0, 1)) + word.substr(1);
  return text;
}

std::string renamed(std::string_view original, const std::string& name) {
  std::string text(original);
  const std::array<std::pair<std::string_view, std::string>, 3> spellings{
      {{"my_plugin", name}, {"MyPlugin", in_camel_case(name)}, {"MY_PLUGIN", weir::ascii_upper(name)}}};
  for (const auto& [from, to] : spellings) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  return text;
}

void require_free(const std::string& name, const std::string& kind) {
  if (!is_snake_case(name))
    throw Error("'{}' cannot be a type's name", name)
        .hint("use small letters, digits and _, as in send_invoice");
  const std::set<std::string> reserved{"all",  "clean",   "edit_cache", "help",          "install",
                                       "null", "package", "preinstall", "rebuild_cache", "test"};
  if (reserved.contains(name))
    throw Error("CMake or YAML keeps the name '{}' for itself", name).hint("choose another");
  if (kit::status_of(installed_path(name + ".so")))
    throw Error("there is a plugin '{}' already", name).hint("choose another name");
  for (const weir_extension* known : weir::host::declarations()) {
    if (weir::from_abi(known->kind) == kind && weir::ascii_lower(weir::from_abi(known->type)) == name)
      throw Error("there is a {} '{}' already", kind, name).hint("choose another name");
  }
  if (kit::status_of(name, kit::Links::keep))
    throw Error("'{}' exists already", name).hint("choose another name");
}

}  // namespace

std::set<std::string> kinds_to_scaffold() {
  std::set<std::string> kinds;
  for (const auto& [path, text] : templates) {
    if (const size_t slash = path.find('/'); slash != std::string_view::npos)
      kinds.emplace(path.substr(0, slash));
  }
  return kinds;
}

std::string scaffold(const std::string& name, const std::string& kind) {
  require_free(name, kind);
  kit::make_folder(name);
  std::string report;
  for (auto [source, text] : templates) {
    if (source.starts_with(kind + "/")) source.remove_prefix(kind.size() + 1);
    if (source.contains('/')) continue;
    if (source.ends_with(".in")) source.remove_suffix(3);
    const std::string path = name + "/" + renamed(source, name);
    kit::File file = kit::File::create_new(path).value();
    file.write(renamed(text, name));
    file.close();
    report += weir::format("wrote {}\n", path);
  }
  return weir::format(
      "{}\nTry:\n  cd {}\n  cmake -B build && cmake --build build\n  weir plugin check build/{}.so\n"
      "  WEIR_PLUGIN_PATH=build weir run example.yaml\n",
      report, name, name);
}

}  // namespace plugin_tools
