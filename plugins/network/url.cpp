#include "url.hpp"

namespace network {

using weir::Error;

std::string escaped(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> bytes(
      curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl_free);
  return bytes.get();
}

std::string unescaped(const std::string& text) {
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> bytes(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  return {bytes.get(), static_cast<size_t>(size)};
}

Url::Url(const weir::Located<std::string>& setting, std::string_view schemes) : Url(curl_url()) {
  const std::vector<std::string> allowed = weir::split(schemes, ',');
  const bool is_read = !setting.value.contains('\0') &&
                       curl_url_set(parsed_.get(), CURLUPART_URL, setting.value.c_str(), 0) == CURLUE_OK;
  if (!is_read || std::count(allowed.begin(), allowed.end(), scheme()) == 0) {
    throw Error("it is not a URL that starts with {}://", weir::join(allowed, ":// or "))
        .at(setting.node)
        .hint("write SCHEME://HOST/PATH, with %20 for a space");
  }
  if (!part(CURLUPART_PASSWORD).empty())
    throw Error("it has a password in it").at(setting.node).hint("give that as 'password', which is masked");
}

Url Url::resolve(const std::string& reference) const {
  Url other(curl_url_dup(parsed_.get()));
  if (curl_url_set(other.parsed_.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK)
    throw Error("{} redirects to what is not a URL", origin());
  return other;
}

std::string Url::part(CURLUPart which, unsigned flags) const {
  char* found = nullptr;
  curl_url_get(parsed_.get(), which, &found, which == CURLUPART_URL ? 0 : flags);
  const std::unique_ptr<char, void (*)(void*)> owned(found, curl_free);
  return found == nullptr ? "" : found;
}

std::string Url::origin() const {
  return weir::format("{}://{}:{}", scheme(), part(CURLUPART_HOST), part(CURLUPART_PORT));
}

void Url::add_to_query(const std::string& name, const std::string& value) {
  curl_url_set(parsed_.get(), CURLUPART_QUERY, (escaped(name) + "=" + escaped(value)).c_str(),
               CURLU_APPENDQUERY);
}

std::string Url::within(const std::string& name) const {
  const std::string folder = text();
  return folder + (folder.ends_with('/') ? "" : "/") + escaped(name);
}

}  // namespace network
