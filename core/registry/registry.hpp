// Which library provides which type. A library is loaded when one of its types is first asked for.
#pragma once

#include <weir/abi/plugin.h>
#include <weir/error.hpp>

#include <map>
#include <mutex>
#include <set>
#include <span>

namespace weir::core {

inline std::span<const weir_property* const> properties_of(const weir_extension& extension) {
  return {extension.properties, static_cast<size_t>(extension.property_count)};
}

inline std::span<const weir_property* const> shared_keys_of(const weir_property& property) {
  return {property.shared, static_cast<size_t>(property.shared_count)};
}

// Any thread.
class Registry {
 public:
  struct Library {
    std::string path;
    const weir_plugin* plugin = nullptr;
    std::optional<Error> fault;
    bool has_manifest = false;
    bool is_replaced = false;

    std::span<const weir_extension* const> extensions() const {
      if (plugin == nullptr) return {};
      return {plugin->extensions, static_cast<size_t>(plugin->extension_count)};
    }
  };

  Registry(std::vector<std::string> folders, const weir_host& host);

  // The program's own folder, then those in $WEIR_PLUGIN_PATH.
  static std::vector<std::string> standard_folders();

  bool has(std::string_view kind, std::string_view type) const;
  std::vector<std::string> types(std::string_view kind) const;
  // Throws if no library provides it, or more than one.
  const weir_extension& require(std::string_view kind, std::string_view type);

  // The libraries that have turned out to be unusable so far.
  std::vector<Library> faulty();
  std::vector<Library> load_all();

 private:
  using Key = std::pair<std::string, std::string>;

  void add(const std::string& path);
  void drop_replaced();
  bool read_manifest(size_t library);
  static std::set<Key> declared_by(const Library& library);
  void load(Library& library);
  void require_fresh_manifest(const Library& library) const;
  Library* find_unlisted(const Key& key);
  Error missing(std::string_view kind, std::string_view type) const;

  std::vector<std::string> folders_;
  const weir_host& host_;
  std::multimap<Key, size_t> providers_;
  std::mutex mutex_;
  std::vector<Library> libraries_;  // guarded by mutex_
};

}  // namespace weir::core
