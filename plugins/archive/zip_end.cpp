// libarchive takes the last list of entries that it finds. In a file that was cut, that may be the list of a
// zip file stored within, whose offsets do not count from the start of this one.
#include "archive.hpp"

namespace archives {

namespace {

std::string bytes_at(const weir::kit::File& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(file.read_at(offset, bytes.data(), size));
  return bytes;
}

uint64_t little_endian(std::string_view bytes) {
  uint64_t number = 0;
  for (size_t at = bytes.size(); at > 0; --at) number = number << 8U | static_cast<uint8_t>(bytes[at - 1]);
  return number;
}

}  // namespace

bool zip_has_entries(const weir::kit::File& file) {
  constexpr size_t end_size = 22;
  constexpr size_t locator_size = 20;
  constexpr size_t longest_comment = 65535;
  const uint64_t size = file.status().stamp.size;
  const uint64_t tail_start = size - std::min<uint64_t>(size, end_size + longest_comment);
  const std::string tail = bytes_at(file, tail_start, size - tail_start);
  const size_t found =
      tail.size() < end_size ? std::string::npos : tail.rfind("PK\5\6", tail.size() - end_size);
  if (found != std::string::npos) {
    const uint64_t end = tail_start + found;
    const uint64_t list_size = little_endian(tail.substr(found + 12, 4));
    const uint64_t list_start = little_endian(tail.substr(found + 16, 4));
    if (list_start + list_size == end) return list_size > 0;
    // Zip64 has a record of its own, and a locator that points to it.
    const std::string locator = bytes_at(file, end - std::min<uint64_t>(end, locator_size), locator_size);
    const uint64_t record = little_endian(locator.substr(8, 8));
    if (locator.starts_with("PK\6\7") && record < end && bytes_at(file, record, 4) == "PK\6\6")
      return little_endian(bytes_at(file, record + 40, 8)) > 0;
  }
  throw damaged("it does not end with a zip file's list of its entries");
}

}  // namespace archives
