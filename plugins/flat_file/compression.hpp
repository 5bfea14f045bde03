// gzip and zstd, a piece at a time.
#pragma once

#include <weir/kit/os.hpp>
#include <weir/plugin.hpp>

namespace flat_file {

enum class Compression : uint8_t { none, gzip, zstd };

// `setting` is one of those names, or auto to go by the path's extension.
Compression compression_of(std::string_view setting, std::string_view path);

// The contents of a file, from its start. It throws if an archive is damaged or cut off.
class Unpacker : public weir::Object {
 public:
  static std::unique_ptr<Unpacker> make(Compression compression, const weir::kit::File& file);

  // Adds some more to `out`. Returns false at the end.
  virtual bool read(std::string& out) = 0;
  // Of the file.
  virtual uint64_t bytes_read() const = 0;
};

// Writes a file as one archive.
class Packer : public weir::Object {
 public:
  // One thread's share of the work.
  class Piece : public weir::Object {
   public:
    // May overlap the calls of other pieces.
    virtual void add(std::string_view text) = 0;
    // Writes what was added: one piece at a time, in the file's order.
    virtual void write() = 0;
  };

  // Null for no compression.
  static std::unique_ptr<Packer> make(Compression compression, const weir::kit::File& file);

  virtual std::unique_ptr<Piece> piece() = 0;
  virtual void finish() = 0;
};

}  // namespace flat_file
