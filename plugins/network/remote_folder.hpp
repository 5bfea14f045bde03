// A folder on an SFTP or FTP server, over one connection.
#pragma once

#include "call.hpp"

namespace network {

using Names = std::vector<std::string>;

struct FileServer : Login {
  static constexpr const char* schemes = "sftp,ftp,ftps";

  LocalPath private_key;
  LocalPath known_hosts;
  std::string tls;
};

class RemoteFolder {
 public:
  RemoteFolder(const weir::Context& context, const FileServer& settings);

  Names list();
  // These two are true only if the server says so. A folder that cannot be listed can still be asked.
  bool has(const std::string& name);
  bool has_folder(const std::string& name);

  void get(const std::string& name, const weir::kit::File& file);
  // Under a hidden name until it is complete.
  void put(const weir::kit::File& file, const std::string& name, bool replaces);
  void remove(const std::string& name);

  std::string describe(const std::string& name) const;

 private:
  // libcurl keeps its options from one call to the next.
  enum class Action : uint8_t { read, list_names, ask, write };

  CURLcode attempt(Action action, const std::string& url, const Receiver& receive = {});
  void perform(Action action, const std::string& name, const Receiver& receive = {});
  void send_commands(const Names& commands, const std::string& name);
  Names listing(Action action);
  // For one of libcurl's SFTP commands, where /~/ is the user's own folder.
  std::string quoted(const std::string& name) const;

  Url url_;
  bool is_ssh_;
  Lines commands_;
  Call call_;
};

}  // namespace network
