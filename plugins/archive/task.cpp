#include <weir/files.hpp>
#include <weir/kit/file_selection.hpp>
#include <weir/kit/file_target.hpp>
#include <weir/kit/size.hpp>
#include <weir/plugin.hpp>

#include "archive.hpp"

#include <filesystem>

namespace archives {
namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

void add_members(const std::string& folder, const std::string& prefix, std::vector<Member>& members) {
  for (const kit::FolderEntry& entry : kit::list_folder(folder)) {
    if (entry.name == weir::journal_folder) continue;
    members.push_back({entry.path, prefix + entry.name});
    if (entry.is_folder) add_members(entry.path, prefix + entry.name + "/", members);
  }
}

struct Archive {
  std::string operation;
  weir::Located<weir::Path> source;
  weir::Located<weir::Path> destination;
  std::string if_exists;
  weir::Located<std::string> max_size;

  static void describe(weir::Spec<Archive>& spec) {
    spec.type("archive").summary("Packs or unpacks zip, tar and gzip files.").atomic();
    spec.field("operation", &Archive::operation).required().fixed().choices("pack unpack").doc("What to do.");
    spec.field("source", &Archive::source).required().doc("A file or a pattern; or to pack, a folder too.");
    spec.field("destination", &Archive::destination)
        .required()
        .doc("The folder to unpack into; or a file that ends in .zip, .tar, .tar.gz, .tgz or .gz.");
    kit::describe_if_exists(spec, &Archive::if_exists);
    spec.field("max_size", &Archive::max_size)
        .fallback("10GiB")
        .doc("The most that one archive may unpack to.");
  }

  void validate(weir::Context& context) const {
    kit::parse_size(max_size);
    if (operation == "unpack") {
      kit::require_files(context, {source});
      return kit::require_room_for(destination.value.text + "/file");
    }
    if (members(context).size() != 1 && format() == Format::gzip)
      throw Error("a .gz file holds one file").at(destination.node).hint("name it .tar.gz");
    std::ignore = std::pair(format(), kit::FileTarget(destination, if_exists));
  }

  void run(weir::Context& context) const {
    if (operation == "unpack") {
      for (const std::string& archive : kit::require_files(context, {source}))
        unpack(context,
               {archive, destination.value.text, kit::parse_size(max_size), if_exists == "overwrite"});
      return;
    }
    kit::FileTarget target(destination, if_exists);
    std::vector<Member> packed = members(context);
    std::erase_if(packed, [&](const Member& member) { return kit::real_path(member.path) == target.path(); });
    kit::File draft = target.stage(context);
    pack(context, packed, format(), draft);
    draft.close();
    target.publish(context);
  }

  Format format() const {
    const std::string name = weir::ascii_lower(destination.value.text);
    if (name.ends_with(".zip")) return Format::zip;
    if (name.ends_with(".tar")) return Format::tar;
    if (name.ends_with(".tar.gz") || name.ends_with(".tgz")) return Format::tar_gzip;
    if (name.ends_with(".gz")) return Format::gzip;
    throw Error("its name does not say what kind of archive to make")
        .at(destination.node)
        .hint("end it in .zip, .tar, .tar.gz or .gz");
  }

  std::vector<Member> members(const weir::Context& context) const {
    std::vector<Member> found;
    if (const auto status = kit::status_of(source.value.text); status && status->is_folder) {
      if (kit::FileSelection(context, source).has_doubtful_value())
        throw Error("a value in it is empty or leaves its folder, so it may take in too much")
            .at(source.node)
            .hint("check that value");
      add_members(source.value.text, "", found);
    } else {
      for (const std::string& path : kit::require_files(context, {source}))
        found.push_back({path, fs::path(path).filename()});
    }
    std::ranges::sort(found, [](const Member& a, const Member& b) { return a.name < b.name; });
    return found;
  }
};

}  // namespace
}  // namespace archives

WEIR_PLUGIN("archive", WEIR_VERSION, archives::Archive)
