// Undoes a reply's Content-Encoding. libcurl would pass a gzip stream that ends early for a whole one.
#pragma once

#include "call.hpp"

#include <zlib.h>

namespace network {

class Decoder {
 public:
  // Some servers call a gzip file's own packing an encoding. With `wants_gzip`, that one is left on.
  Decoder(std::string encoding, bool wants_gzip, Receiver receive);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { inflateEnd(&stream_); }

  void write(std::string_view bytes);
  void finish() const;

 private:
  enum class Output : uint8_t { undecided, decoded, as_sent };

  void pass_on(std::string_view decoded);

  std::string encoding_;
  Receiver receive_;
  Output output_;
  std::string held_as_sent_;
  std::string held_decoded_;
  std::string block_ = std::string(size_t{64} << 10, '\0');
  z_stream stream_{};
  bool has_ended_ = false;
};

}  // namespace network
