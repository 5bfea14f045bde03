// What the network tasks share: logging in, and making a call with libcurl.
#pragma once

#include <weir/kit/os.hpp>

#include "url.hpp"

namespace network {

using Text = weir::Located<std::string>;
using LocalPath = weir::Located<weir::Path>;
using Receiver = std::function<void(std::string_view)>;

struct Login {
  Text url;
  Text user;
  Text password;
  LocalPath ca_file;

  template <class T>
  static void describe_login(weir::Spec<T>& spec, std::string_view url_doc) {
    spec.field("url", &Login::url).required().doc(url_doc);
    spec.field("user", &Login::user).doc("Who logs in.");
    spec.field("password", &Login::password).secret().doc("Their password.");
    spec.field("ca_file", &Login::ca_file).doc("The certificates to trust, in place of the system's.");
  }

  void validate_login() const;
};

// Checks a file that a setting names, if it is given.
void require_file_at(const LocalPath& setting);

// A line break would end a header or a command, and start one of the text's own.
void require_one_line(std::string_view text, weir::Node setting);

std::string base64(std::string_view bytes);

class Lines {
 public:
  void add(const std::string& line) { list_.reset(curl_slist_append(list_.release(), line.c_str())); }
  curl_slist* get() const { return list_.get(); }

 private:
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list_{nullptr, curl_slist_free_all};
};

// Successive calls share a connection.
class Call {
 public:
  Call(const weir::Context& context, const Login& login, const char* schemes);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  CURL* handle() const { return handle_.get(); }
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK)
      throw weir::Error("this libcurl refuses a setting: {}", curl_easy_strerror(code));
  }
  void log_in(const Login& login);
  // The file must outlast the call.
  void upload(const weir::kit::File& file);
  // For FTP with TLS, where each upload has a connection of its own, and TLS 1.3 sends a ticket on that.
  void expect_tickets();

  // `receive` is given what comes back, and may throw. A failure is described as of `subject`.
  void perform(const std::string& url, const std::string& subject, const Receiver& receive = {});
  // The same in two steps, for when a failure may be an answer.
  CURLcode attempt(const std::string& url, const Receiver& receive = {});
  weir::Error fault(CURLcode code, const std::string& subject) const;

  // The last line with a code that an FTP or mail server sent in this call.
  const std::string& last_reply() const { return last_reply_; }

 private:
  template <class Body>
  size_t guarded(size_t on_failure, Body body) noexcept;
  void await_ticket();

  weir::Context context_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::string last_reply_;
  const Receiver* receive_ = nullptr;
  const weir::kit::File* upload_ = nullptr;
  weir_file_stamp upload_stamp_{};
  uint64_t uploaded_ = 0;
  curl_socket_t newest_socket_ = CURL_SOCKET_BAD;
  bool expects_ticket_ = false;
  bool has_had_ticket_ = false;
  std::optional<weir::Error> failure_;
  // Last, as libcurl may call back while it closes.
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
};

}  // namespace network
