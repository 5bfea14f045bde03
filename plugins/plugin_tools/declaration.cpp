// What can be told of a plugin without running a package.
#include <weir/engine.hpp>
#include <weir/kit/os.hpp>

#include "check.hpp"
#include "library.hpp"

#include <filesystem>
#include <set>
#include <span>

namespace plugin_tools {

namespace {

using weir::Error;
using weir::format;
using weir::from_abi;

std::span<const weir_property* const> properties_of(const weir_extension& type) {
  return {type.properties, static_cast<size_t>(type.property_count)};
}

// The keys that the host reads from the same map.
std::set<std::string_view> keys_of_the_host(std::string_view kind) {
  const std::string_view wanted = kind == "connector" ? "connection" : kind == "component" ? "listed" : kind;
  std::set<std::string_view> keys;
  for (const weir_extension* known : weir::host::declarations()) {
    if (from_abi(known->kind) != "keys" || from_abi(known->type) != wanted) continue;
    for (const weir_property* key : properties_of(*known)) keys.insert(from_abi(key->name));
  }
  // A connector that takes a password declares it.
  keys.erase("password");
  return keys;
}

class Inspection {
 public:
  explicit Inspection(const std::string& library) {
    const weir_plugin* plugin = nullptr;
    weir::Declarations types;
    if (!step("loading", [&] { plugin = &declaration_of(library); })) return;
    step("symbols", [&] { check_symbols(library); });
    const bool fits = step("tables", [&] {
      // The host refuses what it cannot use, and fills in what is optional.
      for (const weir_extension* given : std::span(plugin->extensions, plugin->extension_count))
        types.push_back(&weir::host::find_type(from_abi(given->kind), from_abi(given->type)));
      for (const weir_extension* type : types) check_tables(*type);
    });
    if (fits)
      step("declaration", [&] {
        check_file_name(library, types);
        check_declaration(*plugin, types);
      });
    for (const weir_extension* type : types)
      lines += format("type {} {} {}\n", from_abi(type->kind), from_abi(type->type), type->transactions);
  }

  std::string lines;

 private:
  template <class Body>
  bool step(std::string_view check, Body body) {
    check_ = check;
    bool has_ended = true;
    try {
      body();
    } catch (const Error& error) {
      fault("{}{}{}", error.message(), error.advice().empty() ? "" : "; ", error.advice());
      has_ended = false;
    }
    lines += format("done {}\n", check);
    return has_ended;
  }

  template <class... Values>
  void fault(std::string_view pattern, const Values&... values) {
    lines += format("fault {} {}\n", check_, format(pattern, values...));
  }

  static const weir_plugin& declaration_of(const std::string& library) {
    static constexpr weir_host bare{sizeof bare, WEIR_ABI_VERSION,
                                    [](weir_str) -> const void* { return nullptr; }};
    const weir_host* real = weir::detail::host;
    const weir_plugin* plugin = entry_point_of(library)(&bare);
    // The library may be this very one.
    weir::detail::host = real;
    if (plugin == nullptr)
      throw Error("its entry point failed").hint("it must only declare, and ask the host for nothing");
    if (plugin->abi_version != WEIR_ABI_VERSION)
      throw Error("it is for plugin ABI version {}, and this weir has {}", plugin->abi_version,
                  WEIR_ABI_VERSION);
    if (plugin->size < offsetof(weir_plugin, extension_count) + sizeof(uint64_t) ||
        plugin->extension_count == 0)
      throw Error("it declares no type");
    return *plugin;
  }

  void check_symbols(const std::string& library) {
    std::vector<std::string> others = exported_symbols(library);
    std::erase(others, WEIR_ENTRY_NAME);
    if (others.empty()) return;
    fault(
        "it exports {} and {} more beside {}, which could clash with another plugin's; link with "
        "weir_add_plugin",
        others[0], others.size() - 1, WEIR_ENTRY_NAME);
  }

  void check_tables(const weir_extension& type) {
    if (type.table(&type, weir::to_abi("weir.unheard_of/1")) != nullptr)
      fault("'{}' gives a table for an id that it cannot know, which a later weir would misuse",
            from_abi(type.type));
  }

  // Another build of the same plugin would be among the same types' providers.
  void check_file_name(const std::filesystem::path& library, const weir::Declarations& types) {
    const std::string installed = installed_path(library.stem().string() + ".manifest");
    const auto manifest = weir::kit::File::open_if_present(installed, weir::kit::File::Mode::read);
    const std::string listed = manifest ? manifest->read_all() : "";
    const auto is_listed = [&](const weir_extension* type) {
      return listed.contains(format("provides {} {}\n", from_abi(type->kind), from_abi(type->type)));
    };
    if (manifest && std::ranges::none_of(types, is_listed))
      fault("installing it would replace another plugin that is named {}", library.filename());
  }

  void check_declaration(const weir_plugin& plugin, const weir::Declarations& types) {
    if (plugin.name.size == 0 || plugin.version.size == 0) fault("the plugin needs a name and a version");
    for (const weir_extension* type : types) {
      const std::string_view kind = from_abi(type->kind);
      const std::string name(from_abi(type->type));
      if (std::count(types.begin(), types.end(), type) > 1) fault("'{}' is declared twice", name);
      const bool is_function = kind == "function";
      if (!is_snake_case(is_function ? weir::ascii_lower(name) : name) ||
          (is_function && name != weir::ascii_upper(name)))
        fault("'{}' must be of {} letters, digits and _", name, is_function ? "capital" : "small");
      if (type->summary.size == 0) fault("'{}' has no summary", name);
      if (type->transactions == WEIR_TWO_PHASE && kind != "connector" && kind != "resource")
        fault("'{}' declares two phases, which only a connector or a resource has", name);
      std::set<std::string_view> taken = keys_of_the_host(kind);
      for (const weir_property* property : properties_of(*type)) {
        const std::string subject = format("the setting '{}' of '{}'", from_abi(property->name), name);
        if (!taken.insert(from_abi(property->name)).second) fault("{} has a name that is taken", subject);
        check_property(*property, subject);
      }
    }
  }

  void check_property(const weir_property& property, const std::string& subject) {
    if (property.description.size == 0) fault("{} has no description", subject);
    if (property.fallback.data == nullptr) return;
    if ((property.flags & WEIR_PROPERTY_REQUIRED) != 0) fault("{} is required, and has a default", subject);
    const std::vector<std::string> choices = weir::split(from_abi(property.choices), ' ');
    if (!choices.empty() && std::count(choices.begin(), choices.end(), from_abi(property.fallback)) == 0)
      fault("{} has a default that is not among its choices", subject);
  }

  std::string_view check_;
};

}  // namespace

bool is_snake_case(std::string_view name) {
  return !name.empty() && name[0] >= 'a' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::string inspect_library(const std::string& library) { return "\n" + Inspection(library).lines; }

}  // namespace plugin_tools
