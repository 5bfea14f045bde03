#include <weir/kit/file_selection.hpp>
#include <weir/kit/utf8.hpp>

#include "call.hpp"
#include "declarations.hpp"

#include <filesystem>
#include <iomanip>
#include <random>
#include <sstream>

namespace network {

namespace {

namespace kit = weir::kit;
using weir::Error;
using weir::format;

constexpr const char* schemes = "smtp,smtps";

// For a header. Whatever is not short and plain is encoded, so that nothing in it can be syntax.
std::string as_words(std::string_view text, std::string_view special) {
  constexpr size_t longest_plain = 68;
  constexpr size_t longest_piece = 39;
  const auto is_plain = [&](char c) { return c >= ' ' && c < 127 && !special.contains(c); };
  if (text.size() <= longest_plain && std::ranges::all_of(text, is_plain) && !text.contains("=?"))
    return std::string(text);
  std::vector<std::string> words;
  while (!text.empty()) {
    size_t size = std::min(text.size(), longest_piece);
    while (size < text.size() && !kit::starts_character(text[size])) --size;
    words.push_back(format("=?UTF-8?B?{}?=", base64(text.substr(0, size))));
    text.remove_prefix(size);
  }
  return weir::join(words, "\r\n ");
}

// None unless all of it is within one pair of quotes.
std::optional<std::string> unquoted(const std::string& text) {
  std::istringstream stream(text);
  std::string inner;
  if (text.starts_with('"') && stream >> std::quoted(inner) && stream.peek() == EOF) return inner;
  return std::nullopt;
}

// ADDRESS, NAME <ADDRESS> or "NAME" <ADDRESS>.
struct Mailbox {
  explicit Mailbox(const Text& setting) : address(weir::trim(setting.value)) {
    require_one_line(setting.value, setting.node);
    if (const size_t start = address.rfind('<'); start != std::string::npos && address.ends_with('>')) {
      name = weir::trim(std::string_view(address).substr(0, start));
      address = address.substr(start + 1, address.size() - start - 2);
    }
    const std::optional<std::string> inner = unquoted(name);
    const bool has_another_address = !inner && name.contains('@');
    if (inner) name = *inner;
    const auto is_odd = [](char c) {
      return c <= ' ' || c == 127 || std::string_view("<>(),;:\\\"").contains(c);
    };
    if (std::count(address.begin(), address.end(), '@') != 1 || address.starts_with('@') ||
        address.ends_with('@') || std::ranges::any_of(address, is_odd) || has_another_address)
      throw Error("{} is not one address", kit::in_quotes(setting.value))
          .at(setting.node)
          .hint("write ADDRESS or NAME <ADDRESS>, and several as a list");
  }

  std::string string() const {
    return name.empty() ? address : format("{} <{}>", as_words(name, "<>()[],;:\\\"."), address);
  }

  std::string name;
  std::string address;
};

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 40> text{};
  std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&now, &parts));
  return text.data();
}

struct SendMail : Login {
  std::string tls;
  Text from;
  std::vector<Text> to;
  std::vector<Text> cc;
  std::vector<Text> bcc;
  std::string subject;
  std::string body;
  std::vector<LocalPath> attachments;

  static void describe(weir::Spec<SendMail>& spec) {
    spec.type("send_mail").summary("Sends a message in plain text, with any files.");
    describe_login(spec, "The server: smtp://HOST:587, or smtps://HOST.");
    spec.field("tls", &SendMail::tls)
        .choices("required none")
        .fallback("required")
        .doc("Whether smtp:// must switch to TLS.");
    spec.field("from", &SendMail::from).required().doc("ADDRESS, or NAME <ADDRESS>.");
    spec.field("to", &SendMail::to)
        .required()
        .doc("One, or a list. If the server refuses any, nobody is sent it.");
    spec.field("cc", &SendMail::cc).doc("More.");
    spec.field("bcc", &SendMail::bcc).doc("More, whom the message does not name.");
    spec.field("subject", &SendMail::subject).required().shows_nulls().doc("Its line breaks become spaces.");
    spec.field("body", &SendMail::body).shows_nulls().doc("The text.");
    spec.field("attachments", &SendMail::attachments).doc("Files or patterns.");
  }

  void validate(weir::Context& context) const {
    std::ignore = Url(url, schemes);
    validate_login();
    std::ignore = std::pair(Mailbox(from), recipients());
    for (const std::string& path : kit::require_files(context, attachments))
      require_one_line(path, attachments[0].node);
  }

  void run(weir::Context& context) const {
    const Url server(url, schemes);
    const Lines envelope = recipients();
    const Lines lines = headers(context);
    Call call(context, *this, schemes);
    call.log_in(*this);
    call.set(CURLOPT_USE_SSL, long{tls == "none" ? CURLUSESSL_NONE : CURLUSESSL_ALL});
    call.set(CURLOPT_MAIL_FROM, Mailbox(from).address.c_str());
    call.set(CURLOPT_MAIL_RCPT, envelope.get());
    call.set(CURLOPT_HTTPHEADER, lines.get());

    const std::unique_ptr<curl_mime, void (*)(curl_mime*)> message(curl_mime_init(call.handle()),
                                                                   curl_mime_free);
    // A secret must not leave in an error's text.
    const std::string text = context.mask(body);
    curl_mimepart* part = curl_mime_addpart(message.get());
    curl_mime_data(part, text.data(), text.size());
    curl_mime_type(part, "text/plain; charset=utf-8");
    curl_mime_encoder(part, "base64");
    for (const std::string& path : kit::require_files(context, attachments)) {
      part = curl_mime_addpart(message.get());
      if (curl_mime_filedata(part, path.c_str()) != CURLE_OK) throw Error("cannot read '{}'", path);
      curl_mime_encoder(part, "base64");
      const std::string disposition = "Content-Disposition: attachment; filename*=UTF-8''" +
                                      escaped(std::filesystem::path(path).filename());
      curl_mime_headers(part, curl_slist_append(nullptr, disposition.c_str()), 1);
    }
    call.set(CURLOPT_MIMEPOST, message.get());
    call.perform(server.text(), server.origin());
  }

  Lines recipients() const {
    Lines addresses;
    for (const std::vector<Text>* list : {&to, &cc, &bcc}) {
      for (const Text& recipient : *list) addresses.add(Mailbox(recipient).address);
    }
    if (addresses.get() == nullptr) throw Error("it has nobody to send to").hint("put an address in 'to'");
    return addresses;
  }

  Lines headers(const weir::Context& context) const {
    Lines lines;
    const Mailbox sender(from);
    lines.add("Date: " + date_now());
    lines.add(format("Message-ID: <{}.{}{}>", context.execution_id(), std::random_device()(),
                     sender.address.substr(sender.address.find('@'))));
    lines.add("From: " + sender.string());
    for (const auto& [label, list] : {std::pair("To: ", &to), {"Cc: ", &cc}}) {
      std::vector<std::string> names;
      for (const Text& recipient : *list) names.push_back(Mailbox(recipient).string());
      if (!names.empty()) lines.add(label + weir::join(names, ",\r\n "));
    }
    std::string line = context.mask(subject);
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    lines.add("Subject: " + as_words(line, ""));
    return lines;
  }
};

}  // namespace

weir::Declarations declare_mail() { return weir::declare_all<SendMail>(); }

}  // namespace network
