#include <weir/kit/file_target.hpp>
#include <weir/kit/utf8.hpp>

#include "call.hpp"
#include "declarations.hpp"
#include "decoder.hpp"
#include "download.hpp"
#include "masking.hpp"

#include <chrono>
#include <thread>

namespace network {
namespace {

namespace kit = weir::kit;
using weir::Error;
using namespace std::chrono_literals;

constexpr const char* schemes = "http,https";
constexpr size_t most_kept_bytes = size_t{16} << 20;

struct Reply {
  long status = 0;
  std::string body;  // all that is not in the download
  std::string location;
  std::optional<std::chrono::seconds> retry_after;
};

struct Request {
  Url place;
  std::string verb;
  bool has_content;
};

// In lower case, and with commas between several.
std::string header_of(const Call& call, const char* name) {
  std::vector<std::string> values;
  for (curl_header* found = nullptr;
       curl_easy_header(call.handle(), name, values.size(), CURLH_HEADER, -1, &found) == CURLHE_OK;)
    values.push_back(weir::ascii_lower(weir::trim(found->value)));
  return weir::join(values, ", ");
}

void wait(const weir::Context& context, std::chrono::seconds length) {
  const weir::Waiting waiting(context);
  for (const auto end = std::chrono::steady_clock::now() + length; std::chrono::steady_clock::now() < end;) {
    context.stop_if_cancelled();
    std::this_thread::sleep_for(50ms);
  }
}

struct Http : Login {
  std::string method;
  std::vector<weir::Named<std::string>> query;
  std::vector<weir::Named<std::string>> headers;
  Text token;
  Text body;
  LocalPath upload;
  LocalPath download;
  std::string if_exists;
  weir::VariableName into;
  weir::VariableName status_into;
  std::vector<int64_t> success_codes;

  static void describe(weir::Spec<Http>& spec) {
    spec.type("http").summary("Makes an HTTP request.");
    describe_login(spec, "Starts with http:// or https://.");
    spec.field("token", &Http::token).secret().doc("A bearer token.");
    spec.field("method", &Http::method)
        .choices("GET HEAD POST PUT PATCH DELETE")
        .doc("By default POST with a body, PUT with an upload, and otherwise GET.");
    spec.field("query", &Http::query).doc("NAME: VALUE, escaped and added to the URL.");
    spec.field("headers", &Http::headers).doc("NAME: VALUE.");
    spec.field("body", &Http::body).doc("Text to send.");
    spec.field("upload", &Http::upload).doc("A file to send.");
    spec.field("download", &Http::download)
        .doc("A file for the reply, which appears only when it is complete.");
    kit::describe_if_exists(spec, &Http::if_exists);
    spec.field("into", &Http::into).doc("A variable for the reply, which must be UTF-8 of up to 16 MiB.");
    spec.field("status_into", &Http::status_into).doc("A variable for its status.");
    spec.field("success_codes", &Http::success_codes)
        .doc(
            "By default, 200 to 299. Only those give a download; any other but 304 removes the file that it "
            "would replace.");
  }

  void check(weir::Context& /*context*/) const {
    if (body.node && upload.node) throw Error("it has both 'body' and 'upload'").hint("keep one");
    if (download.node && into) throw Error("it has both 'download' and 'into'").hint("keep one");
    for (const auto& [name, value, node] : headers) {
      if (name.empty() || std::ranges::any_of(name, [](char c) { return c <= ' ' || c == ':' || c == ';'; }))
        throw Error("{} cannot name a header", kit::in_quotes(name)).at(node).hint("write NAME: VALUE");
    }
  }

  void validate(weir::Context& /*context*/) const {
    std::ignore = Url(url, schemes);
    validate_login();
    if (method == "HEAD" && (body.node || upload.node || download.node))
      throw Error("HEAD has no 'body', 'upload' or 'download'").hint("take that out, or use another method");
    require_one_line(token.value, token.node);
    for (const auto& header : headers) require_one_line(header.value, header.node);
    require_file_at(upload);
    if (download.node) std::ignore = kit::FileTarget(download, if_exists);
  }

  void run(weir::Context& context) const {
    std::optional<Download> file;
    if (download.node) file.emplace(kit::FileTarget(download, if_exists).path(), if_exists == "overwrite");
    const Reply reply = converse(context, file ? &file->draft() : nullptr);
    if (status_into)
      context.set_variable(status_into.source(),
                           weir::Value::of(WEIR_INT32, static_cast<int32_t>(reply.status)));
    if (!is_accepted(reply.status)) {
      throw Error("{} answered {}: {}", Url(url, schemes), reply.status,
                  kit::in_quotes(masked(context, *this, reply.body)))
          .of_kind(reply.status >= 500 || reply.status == 429 ? WEIR_PROBLEM_CONNECTION : WEIR_PROBLEM_OTHER)
          .hint("check the request; if that status is as it should be, add it to 'success_codes'");
    }
    if (file && is_success(reply.status)) file->finish();
    // 304 says that the old file is the right one.
    if (file && !is_success(reply.status) && reply.status != 304) file->remove_old();
    if (!into) return;
    if (!kit::is_utf8(reply.body))
      throw Error("the reply is not UTF-8").of_kind(WEIR_PROBLEM_DATA).hint("'download' it");
    context.set_variable(into.source(), weir::Value::of_text(reply.body));
  }

  static bool is_success(long status) { return status >= 200 && status < 300; }

  bool is_accepted(long status) const {
    return success_codes.empty() ? is_success(status)
                                 : std::count(success_codes.begin(), success_codes.end(), status) > 0;
  }

  // A redirect may have put a value of the query into the path.
  std::string shown(const weir::Context& context, const Url& place) const {
    return place.origin() + masked(context, *this, place.string().substr(place.origin().size()));
  }

  // Redirects are followed here, since libcurl would take a key in a header along to another server.
  Reply converse(const weir::Context& context, const kit::File* file) const {
    constexpr int most_redirects = 10;
    constexpr int most_waits = 5;
    constexpr std::chrono::seconds longest_wait = 10min;
    Request request{Url(url, schemes), method, body.node || upload.node};
    auto& [place, verb, has_content] = request;
    if (verb.empty()) verb = body.node ? "POST" : upload.node ? "PUT" : "GET";
    for (const auto& [name, value, node] : query) place.add_to_query(name, value);
    const std::string own_origin = place.origin();
    for (int redirects = 0, waits = 0;;) {
      Reply reply = ask(context, request, place.origin() == own_origin, file);
      // These two say that nothing was done.
      if ((reply.status == 429 || reply.status == 503) && reply.retry_after &&
          *reply.retry_after <= longest_wait && ++waits <= most_waits) {
        context.info("{} asks for a wait of {} s", shown(context, place), reply.retry_after->count());
        wait(context, *reply.retry_after);
        continue;
      }
      if (reply.status == 303 && verb != "HEAD") {
        verb = "GET";
        has_content = false;
      }
      if (reply.location.empty() || has_content || (verb != "GET" && verb != "HEAD")) return reply;
      if (++redirects > most_redirects)
        throw Error("{} redirects more than {} times", shown(context, place), most_redirects);
      Url next = place.resolve(reply.location);
      if (place.scheme() == "https" && next.scheme() != "https")
        throw Error("{} redirects to {}, which has no TLS", shown(context, place), shown(context, next));
      place = std::move(next);
    }
  }

  Reply ask(const weir::Context& context, const Request& request, bool is_trusted,
            const kit::File* file) const {
    const auto& [place, verb, has_content] = request;
    Lines lines;
    kit::File sent;
    Call call(context, *this, schemes);
    call.set(CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
    if (is_trusted) {
      call.log_in(*this);
      if (token.node) lines.add("Authorization: Bearer " + token.value);
      for (const auto& [name, value, node] : headers)
        lines.add(value.empty() ? name + ";" : weir::format("{}: {}", name, value));
      call.set(CURLOPT_HTTPHEADER, lines.get());
    }
    if (verb == "HEAD") {
      call.set(CURLOPT_NOBODY, 1L);
    } else if (has_content && upload.node) {
      call.upload(sent = kit::File(upload.value.text, kit::File::Mode::read));
    } else if (has_content || (verb != "GET" && verb != "DELETE")) {
      call.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.value.size()));
      call.set(CURLOPT_POSTFIELDS, body.value.data());
    }
    call.set(CURLOPT_CUSTOMREQUEST, verb.c_str());
    return receive(context, call, place, file);
  }

  bool wants_gzip(const Call& call) const {
    const std::string name = weir::ascii_lower(download.value.text);
    const std::string type = header_of(call, "Content-Type");
    return download.node && (name.ends_with(".gz") || name.ends_with(".tgz") ||
                             type.starts_with("application/gzip") || type.starts_with("application/x-gzip"));
  }

  Reply receive(const weir::Context& context, Call& call, const Url& place, const kit::File* file) const {
    Reply reply;
    const auto keep = [&](std::string_view bytes) {
      if (file != nullptr && is_success(reply.status)) return file->write(bytes);
      if (reply.body.size() <= most_kept_bytes) reply.body += bytes;
      if (reply.body.size() > most_kept_bytes && into)
        throw Error("the reply is longer than 16 MiB").hint("'download' it");
    };
    std::optional<Decoder> decoder;
    call.perform(place.text(), shown(context, place), [&](std::string_view bytes) {
      if (bytes.empty()) return;
      if (reply.status == 0) {
        curl_easy_getinfo(call.handle(), CURLINFO_RESPONSE_CODE, &reply.status);
        const std::string encoding = header_of(call, "Content-Encoding");
        const bool is_used = file != nullptr ? is_success(reply.status) : into && is_accepted(reply.status);
        // Some servers give the character set here.
        if (is_used && !encoding.empty() && encoding != "identity" && encoding != "utf-8")
          decoder.emplace(encoding, wants_gzip(call), keep);
      }
      decoder ? decoder->write(bytes) : keep(bytes);
    });
    if (decoder) decoder->finish();
    curl_easy_getinfo(call.handle(), CURLINFO_RESPONSE_CODE, &reply.status);
    const char* location = nullptr;
    curl_easy_getinfo(call.handle(), CURLINFO_REDIRECT_URL, &location);
    if (location != nullptr) reply.location = location;
    if (!header_of(call, "Retry-After").empty()) {
      curl_off_t seconds = 0;
      curl_easy_getinfo(call.handle(), CURLINFO_RETRY_AFTER, &seconds);
      reply.retry_after = std::chrono::seconds(std::max<curl_off_t>(seconds, 1));
    }
    return reply;
  }
};

}  // namespace
}  // namespace network

WEIR_PLUGIN("network", WEIR_VERSION, network::Http, weir::Group<network::declare_transfer>,
            weir::Group<network::declare_mail>)
