#include <weir/kit/file_selection.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/rows.hpp>

#include "declarations.hpp"
#include "download.hpp"
#include "remote_folder.hpp"

#include <filesystem>

namespace network {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;

struct Transfer : FileServer {
  std::string operation;
  Text name;
  Text pattern;
  LocalPath local;
  std::string if_exists;
  weir::VariableName into;

  static void describe(weir::Spec<Transfer>& spec) {
    spec.type("transfer").summary("Gets, puts, lists or deletes files by SFTP, FTP or FTPS.");
    spec.field("operation", &Transfer::operation)
        .required()
        .fixed()
        .choices("get put list delete")
        .doc("What to do.");
    describe_login(spec, "The folder on the server: sftp://, ftp:// or ftps://.");
    spec.field("private_key", &Transfer::private_key).doc("For SFTP. 'password' then unlocks it.");
    spec.field("known_hosts", &Transfer::known_hosts)
        .doc("A file with the SFTP server's key. By default, the user's own.");
    spec.field("tls", &Transfer::tls)
        .choices("required none")
        .fallback("required")
        .doc("Whether ftp:// must switch to TLS.");
    spec.field("file", &Transfer::name).doc("The exact name of one file to get or delete.");
    spec.field("pattern", &Transfer::pattern)
        .doc("The files to get or list, with * ? and [ ]. By default, all that are not hidden.");
    spec.field("local", &Transfer::local).doc("The folder to get into; or the file or pattern to put.");
    spec.field("if_exists", &Transfer::if_exists)
        .choices("fail overwrite skip")
        .fallback("fail")
        .doc("What to do if a file is at its destination.");
    spec.field("into", &Transfer::into)
        .given_rows()
        .doc("A variable of type rows, for the `name` of each file that was dealt with.");
  }

  void check(weir::Context& /*context*/) const {
    const auto require = [this](bool is_given, bool is_needed, bool is_allowed, const char* key) {
      if (is_given ? !is_allowed : is_needed)
        throw Error("{} {} '{}'", operation, is_given ? "takes no" : "needs", key)
            .hint("see weir describe transfer");
    };
    const bool moves = operation == "get" || operation == "put";
    require(local.node, moves, moves, "local");
    // A pattern would also delete what has arrived since the files were fetched.
    require(name.node, operation == "delete", operation == "delete" || operation == "get", "file");
    require(pattern.node, false, (operation == "get" && !name.node) || operation == "list", "pattern");
    require(into, operation == "list", true, "into");
  }

  void validate(weir::Context& context) const {
    std::ignore = Url(url, schemes);
    validate_login();
    require_file_at(private_key);
    require_file_at(known_hosts);
    require_one_line(name.value, name.node);
    if (name.node &&
        (name.value.empty() || name.value.contains('/') || name.value == "." || name.value == ".."))
      throw Error("{} is not a file's name", kit::in_quotes(name.value))
          .at(name.node)
          .hint("its folder goes in 'url'");
    for (const fs::path path : operation == "put" ? kit::require_files(context, {local}) : Names())
      require_one_line(path.filename().string(), local.node);
    if (operation == "get") kit::require_room_for(local.value.text + "/file");
  }

  void run(weir::Context& context) const {
    RemoteFolder folder(context, *this);
    Names done;
    if (operation == "put") {
      done = put(context, folder);
    } else {
      done = name.node ? Names{name.value} : folder.list();
      std::erase_if(done, [this](const std::string& found) {
        return !name.node && !kit::matches_pattern(pattern.node ? pattern.value : "*", found);
      });
      if (operation == "delete") folder.remove(name.value);
      if (operation == "get") done = get(folder, done);
    }
    context.count("files", done.size());
    weir::RowsWriter rows({"name"});
    for (const std::string& each : into ? done : Names()) rows.add(weir::Row{kit::path_as_value(each)});
    if (into) context.set_variable(into.source(), rows.value());
  }

  // Before any file is moved.
  bool is_skipped(bool exists, const std::string& what) const {
    if (exists && if_exists == "fail")
      throw Error("{} exists already", kit::printable(what)).hint("move it away, or set if_exists");
    return exists && if_exists == "skip";
  }

  // Names do not say which are folders. That is asked only of one that cannot be fetched.
  Names get(RemoteFolder& folder, Names names) const {
    const auto path_of = [this](const std::string& each) {
      return (fs::path(local.value.text) / each).string();
    };
    const auto is_subfolder = [&](const std::string& each) { return !name.node && folder.has_folder(each); };
    std::erase_if(names, [&](const std::string& each) {
      const bool exists = kit::status_of(path_of(each), kit::Links::keep).has_value();
      return (exists && if_exists == "fail" && is_subfolder(each)) || is_skipped(exists, path_of(each));
    });
    Names fetched;
    for (const std::string& each : names) {
      Download file(path_of(each), if_exists == "overwrite");
      try {
        folder.get(each, file.draft());
      } catch (const Error&) {
        if (file.draft().status().stamp.size == 0 && is_subfolder(each)) continue;
        throw;
      }
      file.finish();
      fetched.push_back(each);
    }
    return fetched;
  }

  Names put(const weir::Context& context, RemoteFolder& folder) const {
    const bool replaces = if_exists == "overwrite";
    Names paths = kit::require_files(context, {local});
    std::erase_if(paths, [&](const fs::path& path) {
      return !replaces && is_skipped(folder.has(path.filename()), folder.describe(path.filename()));
    });
    Names names;
    for (const std::string& path : paths)
      folder.put(kit::File(path, kit::File::Mode::read), names.emplace_back(fs::path(path).filename()),
                 replaces);
    return names;
  }
};

}  // namespace

weir::Declarations declare_transfer() { return weir::declare_all<Transfer>(); }

}  // namespace network
