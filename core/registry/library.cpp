#include "core/registry/library.hpp"

#include <weir/error.hpp>

#include "core/registry/fitting.hpp"

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <list>

namespace weir::core {

namespace {

const boost::dll::shared_library& open_for_good(const std::string& path) {
  try {
    // Never unloaded: batches and errors may outlive the call that made them, and point into its code.
    static auto& loaded = *new std::list<boost::dll::shared_library>;
    return loaded.emplace_back(path, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local);
  } catch (const std::exception& error) {
    // Boost wraps the loader's reason, which is the useful part.
    constexpr std::string_view opening = "(dlerror: ";
    std::string_view reason = error.what();
    if (const size_t start = reason.find(opening); start != std::string_view::npos) {
      reason = reason.substr(0, reason.rfind(')')).substr(start + opening.size());
    }
    throw Error("it cannot be loaded: {}", reason)
        .hint("install what it needs, or take it out of the plugin folder");
  }
}

}  // namespace

void require_abi_version(uint64_t version) {
  if (version == WEIR_ABI_VERSION) return;
  throw Error("it was built for plugin ABI version {}, and this weir has version {}", version,
              WEIR_ABI_VERSION)
      .hint("rebuild it with this weir's SDK, or use the weir that it was built for");
}

const weir_plugin& load_plugin(const std::string& path, const weir_host& host) {
  const boost::dll::shared_library& library = open_for_good(path);
  if (!library.has(WEIR_ENTRY_NAME)) {
    throw Error("it is not a weir plugin: it does not export {}", WEIR_ENTRY_NAME)
        .hint("take it out of the plugin folder, or add WEIR_PLUGIN(...) to its source");
  }
  const weir_plugin* plugin = library.get<weir_entry>(WEIR_ENTRY_NAME)(&host);
  if (plugin == nullptr) throw Error("it failed while declaring its types").hint("report this to its author");
  require_abi_version(plugin->abi_version);
  return fitted(*plugin);
}

std::string program_path() { return boost::dll::program_location().string(); }

}  // namespace weir::core
