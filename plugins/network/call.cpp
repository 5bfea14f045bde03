#include "call.hpp"

#include <weir/kit/utf8.hpp>

#include <nettle/base64.h>
#include <poll.h>

namespace network {

namespace kit = weir::kit;
using weir::Error;

namespace {

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw Error("libcurl cannot start");
  return handle;
}

// Empty for a fault that may pass.
std::string_view remedy_for(CURLcode code, std::string_view reason) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return "the server is not who it should be; if it is, give its certificate in 'ca_file', or its key in "
             "'known_hosts'";
    case CURLE_SSL_CACERT_BADFILE: return "'ca_file' must hold certificates in PEM form";
    case CURLE_AUTH_ERROR:
    case CURLE_LOGIN_DENIED: return "check 'user', and the password or key";
    case CURLE_USE_SSL_FAILED: return "it offers no TLS; only on a network that you trust, set tls: none";
    case CURLE_SSL_CONNECT_ERROR:
      // OpenSSL's words for a greeting in plain text.
      return !reason.contains("wrong version number")
                 ? ""
                 : "that port does not start with TLS; check it, or write ftp:// or smtp://, which switch to "
                   "TLS";
    case CURLE_REMOTE_FILE_NOT_FOUND:
    case CURLE_REMOTE_FILE_EXISTS:
    case CURLE_REMOTE_ACCESS_DENIED:
    case CURLE_UPLOAD_FAILED:
    case CURLE_QUOTE_ERROR: return "check the path, and the user's rights there";
    case CURLE_REMOTE_DISK_FULL: return "make room on the server";
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL: return "check the address";
    default: return "";
  }
}

}  // namespace

void require_file_at(const LocalPath& setting) {
  try {
    if (setting.node) kit::require_file(setting.value.text);
  } catch (Error& error) {
    throw error.at(setting.node);
  }
}

void require_one_line(std::string_view text, weir::Node setting) {
  if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos)
    throw Error("a value has a line break or a NUL in it")
        .at(setting)
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("take that out");
}

std::string base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  return text;
}

void Login::validate_login() const {
  require_one_line(user.value, user.node);
  require_one_line(password.value, password.node);
  require_file_at(ca_file);
}

template <class Body>
size_t Call::guarded(size_t on_failure, Body body) noexcept {
  try {
    return body();
  } catch (...) {
    failure_ = Error::current();
    return on_failure;
  }
}

Call::Call(const weir::Context& context, const Login& login, const char* schemes)
    : context_(context), handle_(new_handle(), curl_easy_cleanup) {
  constexpr long seconds_to_connect = 30;
  constexpr long seconds_of_silence = 300;
  set(CURLOPT_PROTOCOLS_STR, schemes);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, reason_.data());
  set(CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, seconds_of_silence);
  set(CURLOPT_BUFFERSIZE, long{CURL_MAX_READ_SIZE} / 20);
  if (login.ca_file.node) {
    set(CURLOPT_CAINFO, login.ca_file.value.text.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }
  for (const CURLoption option :
       {CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_XFERINFODATA, CURLOPT_HEADERDATA})
    set(option, this);
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t /*one*/, size_t size, void* self) {
        auto& call = *static_cast<Call*>(self);
        return call.guarded(CURL_WRITEFUNC_ERROR, [&] {
          if (*call.receive_) (*call.receive_)({bytes, size});
          return size;
        });
      });
  set(
      CURLOPT_READFUNCTION, +[](char* bytes, size_t /*one*/, size_t most, void* self) {
        auto& call = *static_cast<Call*>(self);
        return call.guarded(CURL_READFUNC_ABORT, [&] {
          if (call.upload_ == nullptr) return size_t{0};
          if (call.uploaded_ == 0 && call.expects_ticket_) call.await_ticket();
          const size_t size = call.upload_->read_at(call.uploaded_, bytes, most);
          if (!kit::same_stamp(call.upload_->status().stamp, call.upload_stamp_))
            throw Error("'{}' changed while it was being sent", call.upload_->path())
                .hint("run again once it is complete");
          call.uploaded_ += size;
          return size;
        });
      });
  set(
      CURLOPT_SEEKFUNCTION, +[](void* self, curl_off_t offset, int /*from_the_start*/) {
        static_cast<Call*>(self)->uploaded_ = static_cast<uint64_t>(offset);
        return CURL_SEEKFUNC_OK;
      });
  set(
      CURLOPT_HEADERFUNCTION, +[](char* line, size_t /*one*/, size_t size, void* self) {
        auto& call = *static_cast<Call*>(self);
        return call.guarded(0, [&] {
          const std::string_view text(line, size);
          // 221 is the goodbye that follows a refusal.
          if (text.find_first_not_of("0123456789") == 3 && !text.starts_with("221"))
            call.last_reply_ = weir::trim(text);
          return size;
        });
      });
  set(CURLOPT_NOPROGRESS, 0L);
  set(
      CURLOPT_XFERINFOFUNCTION,
      +[](void* self, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent) {
        const weir::Context& task = static_cast<Call*>(self)->context_;
        task.progress(static_cast<uint64_t>(got + sent), static_cast<uint64_t>(to_get + to_send));
        return task.cancelled() ? 1 : 0;
      });
}

void Call::log_in(const Login& login) {
  if (login.user.node) set(CURLOPT_USERNAME, login.user.value.c_str());
  if (login.password.node) set(CURLOPT_PASSWORD, login.password.value.c_str());
}

void Call::upload(const kit::File& file) {
  upload_ = &file;
  upload_stamp_ = file.status().stamp;
  uploaded_ = 0;
  set(CURLOPT_UPLOAD, 1L);
  set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(upload_stamp_.size));
}

void Call::expect_tickets() {
  expects_ticket_ = true;
  set(CURLOPT_SOCKOPTDATA, this);
  set(
      CURLOPT_SOCKOPTFUNCTION, +[](void* self, curl_socket_t socket, curlsocktype /*purpose*/) {
        static_cast<Call*>(self)->newest_socket_ = socket;
        return CURL_SOCKOPT_OK;
      });
}

// libcurl reads an upload's socket once, as it closes it. A ticket that comes later resets the connection,
// which loses the file's end, and leaves the next file no session to resume.
void Call::await_ticket() {
  constexpr int most_milliseconds = 1000;
  pollfd socket{newest_socket_, POLLIN, 0};
  has_had_ticket_ = poll(&socket, 1, most_milliseconds) > 0 || has_had_ticket_;
  // A server with TLS 1.2 sends none, and is not waited for again.
  expects_ticket_ = has_had_ticket_;
}

void Call::perform(const std::string& url, const std::string& subject, const Receiver& receive) {
  if (const CURLcode code = attempt(url, receive); code != CURLE_OK) throw fault(code, subject);
}

CURLcode Call::attempt(const std::string& url, const Receiver& receive) {
  set(CURLOPT_URL, url.c_str());
  receive_ = &receive;
  last_reply_.clear();
  const weir::Waiting waiting(context_);
  const CURLcode code = curl_easy_perform(handle());
  if (failure_) throw Error(*failure_);
  if (code != CURLE_OK) context_.stop_if_cancelled();
  return code;
}

Error Call::fault(CURLcode code, const std::string& subject) const {
  const std::string_view reason = reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(code);
  // An FTP or mail server's code starts with 4 for "not now", and with 5 for "never".
  const bool is_put_off = last_reply_.starts_with('4');
  const bool is_refused = last_reply_.starts_with('5');
  Error error("{}: {}{}", subject, kit::printable(reason),
              is_put_off || is_refused ? "; it said " + kit::in_quotes(last_reply_) : "");
  std::string_view remedy = remedy_for(code, reason);
  if (remedy.empty() && is_refused) remedy = "check the names and addresses, and the user's rights";
  // Some mail servers say "not now" to STARTTLS for ever.
  if (!remedy.empty() && (!is_put_off || code == CURLE_USE_SSL_FAILED)) return error.hint("{}", remedy);
  return error.of_kind(WEIR_PROBLEM_CONNECTION)
      .hint("check the address; if the fault passes, give the task a 'retry'");
}

}  // namespace network
