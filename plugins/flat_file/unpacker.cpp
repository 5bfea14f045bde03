#include "compression.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace flat_file {

namespace {

namespace kit = weir::kit;

constexpr size_t step = 64 << 10;

class Stored : public Unpacker {
 public:
  explicit Stored(const kit::File& file) : file_(file) {}

  bool read(std::string& out) override {
    const size_t start = out.size();
    out.resize(start + step);
    const size_t size = file_.read_at(offset_, out.data() + start, step);
    out.resize(start + size);
    offset_ += size;
    return size > 0;
  }
  uint64_t bytes_read() const override { return offset_; }

 private:
  const kit::File& file_;
  uint64_t offset_ = 0;
};

// Either kind may be several archives, one after another.
class Archive : public Unpacker {
 public:
  Archive(const kit::File& file, std::string_view kind) : path_(file.path()), kind_(kind), stored_(file) {}

  bool read(std::string& out) final {
    if (packed_.empty()) {
      buffer_.clear();
      stored_.read(buffer_);
      packed_ = buffer_;
    }
    const bool is_drained = packed_.empty();
    if (is_drained && is_whole_) return false;
    const size_t start = out.size();
    out.resize(start + step);
    const Progress progress = unpack(packed_, out.data() + start);
    out.resize(start + progress.written);
    packed_.remove_prefix(progress.taken);
    is_whole_ = progress.is_at_end;
    if (is_drained && progress.written == 0 && !is_whole_)
      throw fault("the {} archive is cut off", kind_).hint("check that it has arrived whole");
    return true;
  }
  uint64_t bytes_read() const final { return stored_.bytes_read(); }

 protected:
  struct Progress {
    size_t taken;
    size_t written;
    bool is_at_end;
  };

  // `out` has room for a step.
  virtual Progress unpack(std::string_view packed, char* out) = 0;

  weir::Error damaged(std::string_view reason) const {
    return fault("it is not a sound {} archive: {}", kind_, reason)
        .hint("fetch it again; if it is plain text, set compression: none");
  }

 private:
  template <class... Values>
  weir::Error fault(std::string_view pattern, const Values&... values) const {
    return weir::Error(pattern, values...).within(path_).of_kind(WEIR_PROBLEM_DATA);
  }

  std::string path_;
  std::string_view kind_;
  Stored stored_;
  std::string buffer_;
  std::string_view packed_;
  bool is_whole_ = false;
};

class Gzip : public Archive {
 public:
  explicit Gzip(const kit::File& file) : Archive(file, "gzip") {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  Progress unpack(std::string_view packed, char* out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out);
    stream_.avail_out = step;
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
      throw damaged(stream_.msg != nullptr ? stream_.msg : zError(result));
    if (result == Z_STREAM_END) inflateReset(&stream_);
    return {packed.size() - stream_.avail_in, step - stream_.avail_out, result == Z_STREAM_END};
  }

  z_stream stream_{};
};

class Zstd : public Archive {
 public:
  explicit Zstd(const kit::File& file) : Archive(file, "zstd"), context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~Zstd() override { ZSTD_freeDCtx(context_); }

 private:
  Progress unpack(std::string_view packed, char* out) override {
    ZSTD_inBuffer from{packed.data(), packed.size(), 0};
    ZSTD_outBuffer to{out, step, 0};
    const size_t result = ZSTD_decompressStream(context_, &to, &from);
    if (ZSTD_isError(result) != 0) throw damaged(ZSTD_getErrorName(result));
    return {from.pos, to.pos, result == 0};
  }

  ZSTD_DCtx* context_;
};

}  // namespace

Compression compression_of(std::string_view setting, std::string_view path) {
  const std::string name = setting == "auto" ? weir::ascii_lower(path) : weir::format(".{}", setting);
  if (name.ends_with(".gz") || name.ends_with(".gzip")) return Compression::gzip;
  return name.ends_with(".zst") || name.ends_with(".zstd") ? Compression::zstd : Compression::none;
}

std::unique_ptr<Unpacker> Unpacker::make(Compression compression, const kit::File& file) {
  if (compression == Compression::gzip) return std::make_unique<Gzip>(file);
  if (compression == Compression::zstd) return std::make_unique<Zstd>(file);
  return std::make_unique<Stored>(file);
}

}  // namespace flat_file
