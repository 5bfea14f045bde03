#pragma once

#include <weir/spec.hpp>

#include <curl/curl.h>

namespace network {

// With % codes for all but letters, digits and - . _ ~
std::string escaped(const std::string& text);
std::string unescaped(const std::string& text);

class Url {
 public:
  // `schemes` are separated by commas.
  Url(const weir::Located<std::string>& setting, std::string_view schemes);
  // The one that `reference` names, seen from this one.
  Url resolve(const std::string& reference) const;

  std::string text() const { return part(CURLUPART_URL); }
  std::string scheme() const { return part(CURLUPART_SCHEME); }
  std::string origin() const;
  // Without its query, which often has a key in it.
  std::string string() const { return origin() + part(CURLUPART_PATH); }
  std::string decoded_path() const { return part(CURLUPART_PATH, CURLU_URLDECODE); }

  void add_to_query(const std::string& name, const std::string& value);
  // Of a file in this folder; or with no name, of the folder.
  std::string within(const std::string& name) const;

 private:
  explicit Url(CURLU* parsed) : parsed_(parsed, curl_url_cleanup) {}
  std::string part(CURLUPart which, unsigned flags = CURLU_DEFAULT_PORT) const;

  std::unique_ptr<CURLU, void (*)(CURLU*)> parsed_;
};

}  // namespace network
