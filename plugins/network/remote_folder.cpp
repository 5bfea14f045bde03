#include "remote_folder.hpp"

#include <weir/kit/utf8.hpp>

#include <filesystem>

namespace network {

namespace kit = weir::kit;
using weir::Error;

RemoteFolder::RemoteFolder(const weir::Context& context, const FileServer& settings)
    : url_(settings.url, FileServer::schemes),
      is_ssh_(url_.scheme() == "sftp"),
      call_(context, settings, FileServer::schemes) {
  call_.log_in(settings);
  if (!is_ssh_) {
    call_.set(CURLOPT_USE_SSL, long{settings.tls == "none" ? CURLUSESSL_NONE : CURLUSESSL_ALL});
    if (settings.tls != "none" || url_.scheme() == "ftps") call_.expect_tickets();
    return;
  }
  // With no such file, libcurl would trust any server.
  const std::string known =
      settings.known_hosts.node ? settings.known_hosts.value.text : kit::home_folder() + "/.ssh/known_hosts";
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

Names RemoteFolder::list() {
  Names names;
  for (const std::string& line : listing(Action::list_names)) {
    // Some servers put the folder before each name.
    const std::string name = std::filesystem::path(line).filename();
    if (!name.empty() && name != "." && name != "..") names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool RemoteFolder::has(const std::string& name) {
  call_.set(CURLOPT_FILETIME, 1L);
  const CURLcode code = attempt(Action::ask, url_.within(name));
  call_.set(CURLOPT_FILETIME, 0L);
  // Either may be known of a file that cannot be opened.
  for (const CURLINFO fact : {CURLINFO_FILETIME_T, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T}) {
    curl_off_t value = -1;
    curl_easy_getinfo(call_.handle(), fact, &value);
    if (value >= 0) return true;
  }
  if (code != CURLE_OK && code != CURLE_REMOTE_FILE_NOT_FOUND && code != CURLE_REMOTE_ACCESS_DENIED)
    throw call_.fault(code, describe(name));
  return is_ssh_ && code == CURLE_OK;
}

bool RemoteFolder::has_folder(const std::string& name) {
  // FTP enters it, and SFTP must list it.
  if (attempt(is_ssh_ ? Action::list_names : Action::ask, url_.within(name) + "/") == CURLE_OK) return true;
  // One that is closed to this user shows only in a listing like that of ls -l. There "a b" looks like "b".
  bool is_found = false;
  for (const std::string& line : listing(Action::read)) {
    if (!line.ends_with(" " + name)) continue;
    if (!line.starts_with('d')) return false;
    is_found = true;
  }
  return is_found;
}

void RemoteFolder::get(const std::string& name, const kit::File& file) {
  perform(Action::read, name, [&](std::string_view bytes) { file.write(bytes); });
}

void RemoteFolder::put(const kit::File& file, const std::string& name, bool replaces) {
  const std::string hidden = weir::format(".{}.part", name);
  call_.upload(file);
  perform(Action::write, hidden);
  // A rename may replace a file, and a server that denies having the hidden one would deny any.
  if (!replaces && !has(hidden)) {
    send_commands({is_ssh_ ? "*rm " + quoted(hidden) : "*DELE " + hidden}, name);
    throw Error("{} does not say which files it has, so {} might replace one", url_, kit::in_quotes(name))
        .hint("if that would do no harm, set if_exists: overwrite");
  }
  if (!replaces && has(name)) {
    remove(hidden);
    throw Error("{} has appeared meanwhile", describe(name)).hint("move it away, or set if_exists");
  }
  if (!is_ssh_) return send_commands({"RNFR " + hidden, "RNTO " + name}, name);
  Names commands{weir::format("rename {} {}", quoted(hidden), quoted(name))};
  // With a *, a command may fail.
  if (replaces) commands.insert(commands.begin(), "*rm " + quoted(name));
  send_commands(commands, name);
}

void RemoteFolder::remove(const std::string& name) {
  send_commands({is_ssh_ ? "rm " + quoted(name) : "DELE " + name}, name);
}

std::string RemoteFolder::describe(const std::string& name) const {
  return name.empty() ? url_.string() : weir::format("{} {}", url_, kit::in_quotes(name));
}

CURLcode RemoteFolder::attempt(Action action, const std::string& url, const Receiver& receive) {
  call_.set(CURLOPT_DIRLISTONLY, long{action == Action::list_names});
  call_.set(CURLOPT_NOBODY, long{action == Action::ask});
  call_.set(CURLOPT_UPLOAD, long{action == Action::write});
  return call_.attempt(url, receive);
}

void RemoteFolder::perform(Action action, const std::string& name, const Receiver& receive) {
  if (const CURLcode code = attempt(action, url_.within(name), receive); code != CURLE_OK)
    throw call_.fault(code, describe(name));
}

void RemoteFolder::send_commands(const Names& commands, const std::string& name) {
  commands_ = {};
  for (const std::string& command : commands) {
    require_one_line(command, {});
    commands_.add(command);
  }
  call_.set(CURLOPT_POSTQUOTE, commands_.get());
  const CURLcode code = attempt(Action::ask, url_.within(""));
  call_.set(CURLOPT_POSTQUOTE, nullptr);
  if (code != CURLE_OK) throw call_.fault(code, describe(name));
}

Names RemoteFolder::listing(Action action) {
  constexpr size_t most_bytes = size_t{64} << 20;
  std::string text;
  perform(action, "", [&](std::string_view bytes) {
    if (text.append(bytes).size() > most_bytes) throw Error("{} lists more than 64 MiB of names", url_);
  });
  // vsftpd gives this the code of a success.
  if (call_.last_reply().contains("failed to open directory"))
    throw Error("{} cannot be listed", url_).hint("check the user's rights there, or name a 'file'");
  Names lines = weir::split(text, '\n');
  for (std::string& line : lines) line.resize(std::min(line.size(), line.find('\r')));
  return lines;
}

std::string RemoteFolder::quoted(const std::string& name) const {
  std::string path = url_.decoded_path() + "/" + name;
  if (path.starts_with("/~/")) path.replace(0, 2, ".");
  std::string text = "\"";
  for (const char c : path) text.append(c == '"' || c == '\\' ? "\\" : "") += c;
  return text + '"';
}

}  // namespace network
