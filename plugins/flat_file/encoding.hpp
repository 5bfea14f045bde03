// Text between UTF-8 and a declared encoding, by iconv.
#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>

namespace flat_file {

struct Encoding {
  Encoding() = default;
  // Throws unless iconv knows it.
  explicit Encoding(std::string_view given);

  bool is_utf8() const { return name == "UTF-8"; }

  std::string name = "UTF-8";
  size_t unit = 1;   // the bytes that a letter a takes
  std::string mark;  // what iconv starts any text with, as it does for UTF-16
};

class Converter {
 public:
  Converter(const std::string& from, const std::string& to);

  // Moves text from the front of `text` to the end of `out`. Returns 0, or the errno that stopped it.
  int convert(std::string_view& text, std::string& out);
  // Adds what iconv holds back, and starts anew.
  void finish(std::string& out);

 private:
  std::unique_ptr<void, int (*)(iconv_t)> handle_;
};

// Bytes that mean nothing in the encoding become a sequence that is not UTF-8, so that the row which has
// them is found like any other.
class Decoder {
 public:
  explicit Decoder(const Encoding& encoding) : unit_(encoding.unit), converter_(encoding.name, "UTF-8") {}

  // Leaves in `bytes` a character that is not yet whole.
  void decode(std::string& bytes, bool is_last, std::string& out);

 private:
  size_t unit_;
  Converter converter_;
};

// Valid UTF-8 for text that was read in that encoding: each of the file's bad bytes is spelt \xNN.
std::string spell_bad_bytes(std::string_view text, const Encoding& encoding);

class Encoder {
 public:
  explicit Encoder(const Encoding& encoding);

  // Adds to `out`, with no byte order mark. Returns the first character that it refuses, if any.
  std::string_view encode(std::string_view text, std::string& out);
  // The first character that would not read back the same, if any. iconv lets some pass as their look-alikes.
  std::string_view first_lost(std::string_view text);

 private:
  std::string mark_;
  Converter converter_;
  Converter back_;
  bool holds_all_;
  bool holds_ascii_ = false;
  std::string encoded_;
  std::string decoded_;
};

}  // namespace flat_file
