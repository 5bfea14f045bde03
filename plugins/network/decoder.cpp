#include "decoder.hpp"

#include <weir/kit/utf8.hpp>

#include <utility>

namespace network {

using weir::Error;

Decoder::Decoder(std::string encoding, bool wants_gzip, Receiver receive)
    : encoding_(std::move(encoding)),
      receive_(std::move(receive)),
      output_(wants_gzip && encoding_ != "deflate" ? Output::undecided : Output::decoded) {
  if (encoding_ != "gzip" && encoding_ != "x-gzip" && encoding_ != "deflate")
    throw Error("the reply is encoded as {}, which weir cannot read", weir::kit::in_quotes(encoding_))
        .hint("ask for another in 'headers', with Accept-Encoding: gzip");
  constexpr int either_header = 32;
  if (inflateInit2(&stream_, MAX_WBITS + either_header) != Z_OK) throw std::bad_alloc();
}

void Decoder::write(std::string_view bytes) {
  if (output_ != Output::decoded) held_as_sent_ += bytes;
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream_.avail_in = static_cast<uInt>(bytes.size());
  while (stream_.avail_in > 0 || (!has_ended_ && stream_.avail_out == 0)) {
    // One gzip stream may follow another.
    if (has_ended_) inflateReset(&stream_);
    stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_out = static_cast<uInt>(block_.size());
    const int code = inflate(&stream_, Z_NO_FLUSH);
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR)
      throw Error("the reply's {} encoding is damaged", encoding_)
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("ask for none in 'headers', with Accept-Encoding: identity");
    has_ended_ = code == Z_STREAM_END;
    pass_on({block_.data(), block_.size() - stream_.avail_out});
  }
  if (output_ == Output::as_sent) receive_(std::exchange(held_as_sent_, ""));
}

void Decoder::pass_on(std::string_view decoded) {
  constexpr std::string_view gzip_start = "\x1f\x8b";
  if (output_ == Output::undecided) {
    decoded = held_decoded_.append(decoded);
    if (decoded.size() < gzip_start.size()) return;
    output_ = decoded.starts_with(gzip_start) ? Output::decoded : Output::as_sent;
  }
  if (output_ == Output::decoded) receive_(decoded);
}

void Decoder::finish() const {
  if (!has_ended_)
    throw Error("the reply's {} encoding ends early", encoding_)
        .of_kind(WEIR_PROBLEM_CONNECTION)
        .hint("if the fault passes, give the task a 'retry'");
  if (output_ == Output::undecided) receive_(held_as_sent_);
}

}  // namespace network
