#include "compression.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace flat_file {

namespace {

namespace kit = weir::kit;

// Deflating is slow, so each thread deflates its own pieces, and they are joined into one stream.
class Gzip : public Packer {
 public:
  explicit Gzip(const kit::File& file) : file_(file) {
    // No name and no time, so that the same rows give the same file.
    file_.write({"\x1F\x8B\x08\0\0\0\0\0\0\x03", 10});
  }

  std::unique_ptr<Piece> piece() override { return std::make_unique<Deflater>(*this); }

  void finish() override {
    std::string trailer("\x03\0", 2);  // an empty last block
    for (const uint64_t number : {uint64_t{checksum_}, size_}) {
      for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(number >> shift);
    }
    file_.write(trailer);
  }

 private:
  class Deflater : public Piece {
   public:
    explicit Deflater(Gzip& archive) : archive_(archive) {
      // gzip's usual 6 takes twice as long, for a file a tenth smaller.
      constexpr int level = 3;
      constexpr int memory_level = 8;
      if (deflateInit2(&stream_, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    }
    ~Deflater() override { deflateEnd(&stream_); }

    void add(std::string_view text) override {
      constexpr size_t step = 64 << 10;
      size_ += text.size();
      for (; !text.empty(); text.remove_prefix(std::min(text.size(), size_t{UINT32_MAX}))) {
        stream_.next_in = reinterpret_cast<const Bytef*>(text.data());
        stream_.avail_in = static_cast<uInt>(std::min(text.size(), size_t{UINT32_MAX}));
        checksum_ = crc32(checksum_, stream_.next_in, stream_.avail_in);
        do {
          packed_.resize(packed_.size() + step);
          stream_.next_out = reinterpret_cast<Bytef*>(packed_.data() + packed_.size() - step);
          stream_.avail_out = step;
          // This flush ends on a whole byte, where another piece can follow.
          deflate(&stream_, Z_SYNC_FLUSH);
          packed_.resize(packed_.size() - stream_.avail_out);
        } while (stream_.avail_out == 0);
      }
    }
    void write() override {
      archive_.file_.write(packed_);
      archive_.checksum_ = crc32_combine(archive_.checksum_, checksum_, static_cast<z_off_t>(size_));
      archive_.size_ += size_;
      packed_.clear();
      checksum_ = size_ = 0;
      deflateReset(&stream_);
    }

   private:
    Gzip& archive_;
    z_stream stream_{};
    std::string packed_;
    uLong checksum_ = 0;
    uint64_t size_ = 0;
  };

  const kit::File& file_;
  uLong checksum_ = 0;
  uint64_t size_ = 0;
};

// One frame, so that a cut anywhere in it is noticed.
class Zstd : public Packer {
 public:
  explicit Zstd(const kit::File& file)
      : file_(file), context_(ZSTD_createCCtx()), packed_(ZSTD_CStreamOutSize(), '\0') {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() override { ZSTD_freeCCtx(context_); }

  std::unique_ptr<Piece> piece() override { return std::make_unique<Text>(*this); }
  void finish() override { pack({}, ZSTD_e_end); }

 private:
  class Text : public Piece {
   public:
    explicit Text(Zstd& archive) : archive_(archive) {}

    void add(std::string_view text) override { text_ += text; }
    void write() override {
      archive_.pack(text_, ZSTD_e_continue);
      text_.clear();
    }

   private:
    Zstd& archive_;
    std::string text_;
  };

  void pack(std::string_view text, ZSTD_EndDirective directive) {
    ZSTD_inBuffer from{text.data(), text.size(), 0};
    size_t unwritten = 0;
    do {
      ZSTD_outBuffer to{packed_.data(), packed_.size(), 0};
      unwritten = ZSTD_compressStream2(context_, &to, &from, directive);
      if (ZSTD_isError(unwritten) != 0) throw weir::Error("zstd failed: {}", ZSTD_getErrorName(unwritten));
      file_.write({packed_.data(), to.pos});
    } while (from.pos < from.size || (directive == ZSTD_e_end && unwritten > 0));
  }

  const kit::File& file_;
  ZSTD_CCtx* context_;
  std::string packed_;
};

}  // namespace

std::unique_ptr<Packer> Packer::make(Compression compression, const kit::File& file) {
  if (compression == Compression::gzip) return std::make_unique<Gzip>(file);
  if (compression == Compression::zstd) return std::make_unique<Zstd>(file);
  return nullptr;
}

}  // namespace flat_file
