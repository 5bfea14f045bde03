#include "core/registry/registry.hpp"

#include <weir/kit/os.hpp>
#include <weir/kit/spelling.hpp>

#include "core/platform/platform.hpp"
#include "core/registry/library.hpp"

#include <filesystem>

namespace weir::core {

namespace fs = std::filesystem;

namespace {

fs::path manifest_of(const std::string& library) { return fs::path(library).replace_extension(".manifest"); }

}  // namespace

std::vector<std::string> Registry::standard_folders() {
  std::vector<std::string> folders{fs::path(program_path()).parent_path().parent_path() / "lib/weir/plugins"};
  const char* more = std::getenv("WEIR_PLUGIN_PATH");
  for (const std::string& folder : split(more == nullptr ? "" : more, path_list_separator)) {
    // An empty entry would mean the current folder, which is never searched.
    if (folder.empty()) continue;
    std::error_code unreadable;
    const std::string path = fs::weakly_canonical(fs::absolute(folder) / "", unreadable);
    const auto same = [&](const std::string& known) { return fs::equivalent(known, path, unreadable); };
    if (!path.empty() && std::ranges::none_of(folders, same)) folders.push_back(path);
  }
  return folders;
}

Registry::Registry(std::vector<std::string> folders, const weir_host& host)
    : folders_(std::move(folders)), host_(host) {
  for (const std::string& folder : folders_) {
    std::vector<std::string> paths;
    std::error_code missing_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing_folder)) {
      if (entry.path().extension() == library_extension) paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    for (const std::string& path : paths) add(path);
  }
  drop_replaced();
}

// One with an earlier one's file name, and one of its types, is another build of that plugin.
void Registry::drop_replaced() {
  for (auto one = providers_.begin(); one != providers_.end(); ++one) {
    for (auto later = std::next(one); later != providers_.end() && later->first == one->first; ++later) {
      Library& earlier = libraries_[one->second];
      if (fs::path(earlier.path).filename() == fs::path(libraries_[later->second].path).filename())
        earlier.is_replaced = true;
    }
  }
  std::erase_if(providers_, [this](const auto& provider) { return libraries_[provider.second].is_replaced; });
}

void Registry::add(const std::string& path) {
  const size_t index = libraries_.size();
  Library& library = libraries_.emplace_back();
  library.path = path;
  try {
    if (read_manifest(index)) return;
  } catch (const Error& error) {
    library.fault = error;
  }
  load(library);
  for (const Key& key : declared_by(library)) providers_.emplace(key, index);
}

std::set<Registry::Key> Registry::declared_by(const Library& library) {
  std::set<Key> keys;
  for (const weir_extension* extension : library.extensions())
    keys.emplace(from_abi(extension->kind), from_abi(extension->type));
  return keys;
}

bool Registry::read_manifest(size_t library) {
  const auto file = kit::File::open_if_present(manifest_of(libraries_[library].path), kit::File::Mode::read);
  const std::vector<std::string> lines = split(file ? file->read_all() : "", '\n');
  if (lines.empty() || lines[0] != "weir-manifest 1") return false;
  std::set<Key> listed;
  for (const std::string& line : lines) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.size() == 2 && words[0] == "abi")
      require_abi_version(std::strtoull(words[1].c_str(), nullptr, 10));
    if (words.size() == 3 && words[0] == "provides") listed.emplace(words[1], words[2]);
  }
  for (const Key& key : listed) providers_.emplace(key, library);
  libraries_[library].has_manifest = true;
  return true;
}

void Registry::load(Library& library) {
  if (library.plugin != nullptr || library.fault || library.is_replaced) return;
  try {
    library.plugin = &load_plugin(library.path, host_);
    if (library.has_manifest) require_fresh_manifest(library);
  } catch (...) {
    library.fault = Error::current();
  }
}

void Registry::require_fresh_manifest(const Library& library) const {
  std::set<Key> listed;
  for (const auto& [key, index] : providers_) {
    if (&libraries_[index] == &library) listed.insert(key);
  }
  if (listed == declared_by(library)) return;
  throw Error("its manifest lists other types than it has")
      .hint("rebuild the plugin, or delete {}", manifest_of(library.path));
}

// A library that was replaced without its manifest may have the type after all.
Registry::Library* Registry::find_unlisted(const Key& key) {
  for (Library& library : libraries_) {
    std::error_code gone;
    if (fs::last_write_time(library.path, gone) <= fs::last_write_time(manifest_of(library.path), gone))
      continue;
    load(library);
    if (!library.is_replaced && declared_by(library).contains(key)) return &library;
  }
  return nullptr;
}

bool Registry::has(std::string_view kind, std::string_view type) const {
  return providers_.contains(Key(kind, type));
}

std::vector<std::string> Registry::types(std::string_view kind) const {
  std::vector<std::string> found;
  for (const auto& [key, library] : providers_) {
    if (key.first == kind && (found.empty() || found.back() != key.second)) found.push_back(key.second);
  }
  return found;
}

Error Registry::missing(std::string_view kind, std::string_view type) const {
  Error error("no plugin provides the {} '{}'", kind, type);
  for (const Library& library : libraries_) {
    if (library.fault && !library.has_manifest)
      error = Error("{}, unless {} does, and {}", error.message(), library.path, library.fault->message());
  }
  const std::vector<std::string> known = types(kind);
  if (const auto near = kit::closest(type, known)) return error.hint("did you mean '{}'?", *near);
  return error.hint("{}put its plugin in {}, or add its folder to WEIR_PLUGIN_PATH",
                    known.empty() ? "" : format("use one of {}; or ", join(known)), join(folders_, " or "));
}

const weir_extension& Registry::require(std::string_view kind, std::string_view type) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = providers_.equal_range(Key(kind, type));
  Library* library = first == end ? find_unlisted(Key(kind, type)) : &libraries_[first->second];
  if (library == nullptr) throw missing(kind, type);
  if (std::distance(first, end) > 1) {
    throw Error("both {} and {} provide the {} '{}'", library->path,
                libraries_[std::next(first)->second].path, kind, type)
        .hint("remove one of them");
  }
  load(*library);
  if (library->fault)
    throw Error(*library->fault).within(format("the {} '{}' needs {}", kind, type, library->path));
  const auto extensions = library->extensions();
  return **std::ranges::find_if(extensions, [&](const weir_extension* extension) {
    return from_abi(extension->kind) == kind && from_abi(extension->type) == type;
  });
}

std::vector<Registry::Library> Registry::faulty() {
  const std::scoped_lock lock(mutex_);
  std::vector<Library> found;
  std::ranges::copy_if(libraries_, std::back_inserter(found),
                       [](const Library& library) { return library.fault.has_value(); });
  return found;
}

std::vector<Registry::Library> Registry::load_all() {
  const std::scoped_lock lock(mutex_);
  for (Library& library : libraries_) load(library);
  std::vector<Library> in_use = libraries_;
  std::erase_if(in_use, [](const Library& library) { return library.is_replaced; });
  return in_use;
}

}  // namespace weir::core
