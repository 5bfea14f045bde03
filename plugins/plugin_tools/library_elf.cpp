#include <weir/kit/os.hpp>

#include "library.hpp"

#include <dlfcn.h>
#include <link.h>

namespace plugin_tools {

namespace {

template <class Struct>
Struct read_struct(const std::string& bytes, size_t offset) {
  Struct value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace

weir_entry& entry_point_of(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw weir::Error("it cannot be loaded: {}", dlerror());
  void* entry = dlsym(handle, WEIR_ENTRY_NAME);
  if (entry == nullptr) throw weir::Error("it does not export {}", WEIR_ENTRY_NAME);
  return *reinterpret_cast<weir_entry*>(entry);
}

std::vector<std::string> exported_symbols(const std::string& library) {
  const std::string bytes = weir::kit::File(library, weir::kit::File::Mode::read).read_all();
  const auto header = read_struct<ElfW(Ehdr)>(bytes, 0);
  const auto section = [&](size_t index) {
    return read_struct<ElfW(Shdr)>(bytes, header.e_shoff + index * header.e_shentsize);
  };
  std::vector<std::string> names;
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const auto symbols = section(index);
    if (symbols.sh_type != SHT_DYNSYM) continue;
    // The local ones come first, and sh_info counts them.
    for (size_t at = symbols.sh_info * sizeof(ElfW(Sym)); at < symbols.sh_size; at += sizeof(ElfW(Sym))) {
      const auto symbol = read_struct<ElfW(Sym)>(bytes, symbols.sh_offset + at);
      if (symbol.st_shndx != SHN_UNDEF)
        names.emplace_back(&bytes.at(section(symbols.sh_link).sh_offset + symbol.st_name));
    }
  }
  return names;
}

}  // namespace plugin_tools
