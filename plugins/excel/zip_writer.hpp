// Packs parts as they are made. libarchive can, and libzip needs each whole.
#pragma once

#include <weir/kit/os.hpp>

#include <archive.h>

#include <memory>

namespace excel {

class ZipWriter {
 public:
  explicit ZipWriter(const weir::kit::File& file);

  void start(const std::string& name);
  void write(std::string_view bytes);
  void add(const std::string& name, std::string_view bytes);
  void close();

 private:
  void require(bool has_worked) const;

  const weir::kit::File& file_;
  std::optional<weir::Error> failure_;
  uint64_t size_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace excel
