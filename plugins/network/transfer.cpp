#include <weir/kit/file_selection.hpp>
#include <weir/kit/utf8.hpp>
#include <weir/rows.hpp>

#include "call.hpp"
#include "declarations.hpp"
#include "download.hpp"

#include <filesystem>

namespace network {

namespace {

namespace fs = std::filesystem;
namespace kit = weir::kit;
using weir::Error;
using Names = std::vector<std::string>;

constexpr const char* schemes = "sftp,ftp,ftps";

struct Settings : Login {
  LocalPath private_key;
  LocalPath known_hosts;
  std::string tls;
};

// A folder on a server, over one connection.
class RemoteFolder {
 public:
  RemoteFolder(const weir::Context& context, const Settings& settings)
      : url_(settings.url, schemes), is_ssh_(url_.scheme() == "sftp"), call_(context, settings, schemes) {
    call_.log_in(settings);
    if (!is_ssh_) {
      call_.set(CURLOPT_USE_SSL, long{settings.tls == "none" ? CURLUSESSL_NONE : CURLUSESSL_ALL});
      return;
    }
    // With no such file, libcurl would trust any server.
    const std::string known = settings.known_hosts.node ? settings.known_hosts.value.text
                                                        : kit::home_folder() + "/.ssh/known_hosts";
    if (!kit::status_of(known))
      throw Error("there is no file '{}' to know the server by", known)
          .hint("put its key there, as ssh-keyscan prints it, or set 'known_hosts'");
    call_.set(CURLOPT_SSH_KNOWNHOSTS, known.c_str());
    if (settings.private_key.node) {
      call_.set(CURLOPT_SSH_PRIVATE_KEYFILE, settings.private_key.value.text.c_str());
      call_.set(CURLOPT_KEYPASSWD, settings.password.value.c_str());
    }
    if (settings.private_key.node || settings.password.node)
      call_.set(CURLOPT_SSH_AUTH_TYPES,
                long{settings.private_key.node ? CURLSSH_AUTH_PUBLICKEY
                                               : CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD});
  }

  Names list() {
    constexpr size_t most_bytes = size_t{64} << 20;
    std::string listing;
    call_.set(CURLOPT_DIRLISTONLY, 1L);
    perform("", [&](std::string_view bytes) {
      if (listing.append(bytes).size() > most_bytes) throw Error("{} lists more than 64 MiB of names", url_);
    });
    call_.set(CURLOPT_DIRLISTONLY, 0L);
    Names names;
    for (const std::string& line : weir::split(listing, '\n')) {
      // Some servers put the folder before each name.
      const std::string name = fs::path(line.substr(0, line.find('\r'))).filename();
      if (!name.empty() && name != "." && name != "..") names.push_back(name);
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  void get(const std::string& name, const kit::File& file) {
    perform(name, [&](std::string_view bytes) { file.write(bytes); });
  }

  // Under a hidden name until it is complete.
  void put(const kit::File& file, const std::string& name, bool is_replacement) {
    const std::string hidden = weir::format(".{}.part", name);
    Names commands;
    if (is_ssh_ && is_replacement) commands.push_back("rm " + quoted(name));
    if (is_ssh_) commands.push_back(weir::format("rename {} {}", quoted(hidden), quoted(name)));
    if (!is_ssh_) commands = {"RNFR " + hidden, "RNTO " + name};
    call_.upload(file);
    perform_then(hidden, commands);
    call_.set(CURLOPT_UPLOAD, 0L);
  }

  void remove(const std::string& name) {
    call_.set(CURLOPT_NOBODY, 1L);
    perform_then("", {is_ssh_ ? "rm " + quoted(name) : "DELE " + name});
  }

  const Url& url() const { return url_; }

 private:
  // For one of libcurl's SFTP commands, where /~/ is the user's own folder.
  std::string quoted(const std::string& name) const {
    std::string path = url_.decoded_path() + "/" + name;
    if (path.starts_with("/~/")) path.replace(0, 2, ".");
    std::string text = "\"";
    for (const char c : path) text.append(c == '"' || c == '\\' ? "\\" : "") += c;
    return text + '"';
  }

  void perform(const std::string& name, const std::function<void(std::string_view)>& receive) {
    call_.perform(url_.within(name),
                  name.empty() ? url_.string() : weir::format("{} {}", url_, kit::in_quotes(name)), receive);
  }

  void perform_then(const std::string& name, const Names& commands) {
    commands_ = {};
    for (const std::string& command : commands) {
      require_one_line(command, {});
      commands_.add(command);
    }
    call_.set(CURLOPT_POSTQUOTE, commands_.get());
    perform(name, [](std::string_view /*nothing*/) {});
    call_.set(CURLOPT_POSTQUOTE, nullptr);
  }

  Url url_;
  bool is_ssh_;
  Lines commands_;
  Call call_;
};

struct Transfer : Settings {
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
    if (name.node && (name.value.empty() || name.value.find('/') != std::string::npos || name.value == "." ||
                      name.value == ".."))
      throw Error("{} is not a file's name", kit::in_quotes(name.value))
          .at(name.node)
          .hint("its folder goes in 'url'");
    if (operation == "put") kit::require_files(context, {local});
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
      if (operation == "get") get(folder, done);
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

  void get(RemoteFolder& folder, Names& names) const {
    const auto path_of = [this](const std::string& each) {
      return (fs::path(local.value.text) / each).string();
    };
    std::erase_if(names, [&](const std::string& each) {
      return is_skipped(kit::status_of(path_of(each), kit::Links::keep).has_value(), path_of(each));
    });
    for (const std::string& each : names) {
      Download file(path_of(each), if_exists == "overwrite");
      folder.get(each, file.draft());
      file.finish();
    }
  }

  Names put(const weir::Context& context, RemoteFolder& folder) const {
    const Names there = folder.list();
    const auto exists = [&](const fs::path& path) {
      return std::binary_search(there.begin(), there.end(), path.filename().string());
    };
    Names paths = kit::require_files(context, {local});
    std::erase_if(paths, [&](const fs::path& path) {
      return is_skipped(exists(path), weir::format("{} {}", folder.url(), path.filename()));
    });
    Names names;
    for (const std::string& path : paths)
      folder.put(kit::File(path, kit::File::Mode::read), names.emplace_back(fs::path(path).filename()),
                 exists(path));
    return names;
  }
};

}  // namespace

weir::Declarations declare_transfer() { return weir::declare_all<Transfer>(); }

}  // namespace network
