// The enumerator "files".
#include <weir/enumerator.hpp>
#include <weir/files.hpp>
#include <weir/kit/file_selection.hpp>
#include <weir/kit/os.hpp>
#include <weir/resource.hpp>

#include "enumerators.hpp"

#include <chrono>
#include <map>

namespace {

using weir::Error;
namespace kit = weir::kit;
using namespace std::chrono_literals;

// Some file systems keep times no finer than this, and a copy of both files may take them in either order.
constexpr auto marker_slack = 2s;

// Since 1970. None if the file has gone.
std::optional<std::chrono::nanoseconds> modified(const std::string& path) {
  const std::optional<kit::FileStatus> status = kit::status_of(path);
  if (!status) return std::nullopt;
  return std::chrono::nanoseconds(status->stamp.modified_ns);
}

std::string first_few(std::vector<std::string> paths) {
  constexpr size_t most = 10;
  std::ranges::sort(paths);
  const size_t count = paths.size();
  paths.resize(std::min(count, most));
  return weir::join(paths) + (count > most ? weir::format(" and {} more", count - most) : "");
}

struct Listing {
  std::vector<std::string> ready;
  std::vector<std::string> too_young;
  std::vector<std::string> unmarked;
  std::vector<std::string> newer_than_marker;
};

struct FilesEnumerator : weir::Enumerator {
  weir::Located<weir::Path> folder;
  weir::Located<std::string> pattern;
  bool recurse = false;
  weir::Duration min_age;
  weir::Located<std::string> ready_suffix;
  std::string if_none;

  static void describe(weir::Spec<FilesEnumerator>& spec) {
    spec.type("files").summary("The full paths of a folder's files, sorted.").no_side_effects();
    spec.field("folder", &FilesEnumerator::folder).required().shorthand().doc("The folder to list.");
    spec.field("pattern", &FilesEnumerator::pattern)
        .fallback("*")
        .doc("Which names, with * ? and [ ], in any letter case.");
    spec.field("recurse", &FilesEnumerator::recurse)
        .fallback("false")
        .doc("Whether to list the folders within it too.");
    spec.field("min_age", &FilesEnumerator::min_age)
        .doc("Leaves out a file that was written to more recently than this, such as 2m.");
    spec.field("ready_suffix", &FilesEnumerator::ready_suffix)
        .doc("With .done, a.csv is left out until the marker a.csv.done follows it. Markers are not listed.");
    spec.field("if_none", &FilesEnumerator::if_none)
        .choices("succeed warn fail")
        .fallback("succeed")
        .doc("What to do if there is no file to list.");
  }

  void validate(weir::Context& /*context*/) const {
    try {
      kit::require_folder(folder.value.text);
    } catch (Error& error) {
      throw error.at(folder.node);
    }
    if (pattern.value.contains('/')) {
      throw Error("the pattern '{}' has a folder in it, and so would match no name", pattern.value)
          .at(pattern.node)
          .hint("put that part in 'folder'");
    }
    const std::string& suffix = ready_suffix.value;
    if (ready_suffix.node && (suffix.empty() || suffix.find_first_of("/*?") != std::string::npos)) {
      throw Error("'{}' is not the end of a file's name", suffix)
          .at(ready_suffix.node)
          .hint("write what the marker adds to the name, such as .done");
    }
  }

  std::vector<weir::Value> list(weir::Context& context) override {
    Listing listing;
    collect(weir::Files(context), weir::in_transaction(context), folder.value.text, listing);
    if (!listing.too_young.empty())
      context.info("left out, as younger than min_age: {}", first_few(listing.too_young));
    if (!listing.unmarked.empty())
      context.info("left out, with no {} marker: {}", ready_suffix.value, first_few(listing.unmarked));
    if (!listing.newer_than_marker.empty()) {
      context.warn("left out, as written after the {} marker: {}", ready_suffix.value,
                   first_few(listing.newer_than_marker));
    }
    if (listing.ready.empty() && !context.is_resuming()) report_none(context, listing);

    std::ranges::sort(listing.ready);
    std::vector<weir::Value> items;
    for (const std::string& path : listing.ready) items.push_back(kit::path_as_value(path));
    return items;
  }

  void report_none(const weir::Context& context, const Listing& listing) const {
    const bool none_match =
        listing.too_young.empty() && listing.unmarked.empty() && listing.newer_than_marker.empty();
    const std::string message = weir::format(
        none_match ? "no file in '{}' matches '{}'" : "no file in '{}' that matches '{}' is ready",
        folder.value, pattern.value);
    if (if_none == "fail")
      throw Error("{}", message).at(folder.node).hint("check with its sender, or wait with wait_for_file");
    if_none == "warn" ? context.warn("{}", message) : context.info("{}", message);
  }

  bool is_marker(const std::string& name) const {
    return ready_suffix.node && weir::ascii_lower(name).ends_with(weir::ascii_lower(ready_suffix.value));
  }

  void collect(const weir::Files& files, bool is_transacted, const std::string& within,
               Listing& listing) const {
    // A file that a dead run had archived, but not loaded, comes back here.
    files.recover_folder(within);
    const std::vector<kit::FolderEntry> entries = kit::list_folder(within);
    std::map<std::string, std::string> markers;  // by the path of the file that each is for
    for (const kit::FolderEntry& entry : entries) {
      if (entry.is_regular && is_marker(entry.name))
        markers[entry.path.substr(0, entry.path.size() - ready_suffix.value.size())] = entry.path;
    }
    const auto earlier = static_cast<ptrdiff_t>(listing.ready.size());
    for (const kit::FolderEntry& entry : entries) {
      if (entry.is_regular && !is_marker(entry.name) && kit::matches_pattern(pattern.value, entry.name))
        classify(entry.path, markers, listing);
    }
    if (is_transacted) {
      std::vector<std::string> known(listing.ready.begin() + earlier, listing.ready.end());
      for (const auto& marker : markers) known.push_back(marker.second);
      files.note_listed(within, pattern.value, known);
    }
    for (const kit::FolderEntry& entry : entries) {
      if (entry.is_folder && recurse && entry.name != weir::journal_folder)
        collect(files, is_transacted, entry.path, listing);
    }
  }

  void classify(const std::string& path, const std::map<std::string, std::string>& markers,
                Listing& listing) const {
    const std::chrono::milliseconds least_age(min_age.milliseconds);
    if (least_age == 0ms && !ready_suffix.node) return listing.ready.push_back(path);
    const auto written = modified(path);
    if (!written) return;
    if (ready_suffix.node) {
      const auto marker = markers.find(path);
      const auto marked = marker == markers.end() ? std::nullopt : modified(marker->second);
      if (!marked) return listing.unmarked.push_back(path);
      // Yesterday's marker says nothing about today's file of the same name.
      if (*marked + marker_slack < *written) return listing.newer_than_marker.push_back(path);
    }
    const auto age = std::chrono::system_clock::now().time_since_epoch() - *written;
    (least_age > 0ms && age < least_age ? listing.too_young : listing.ready).push_back(path);
  }
};

}  // namespace

weir::Declarations declare_files_enumerator() { return weir::declare_all<FilesEnumerator>(); }
