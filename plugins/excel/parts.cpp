#include "parts.hpp"

#include <weir/kit/text_source.hpp>
#include <weir/kit/utf8.hpp>

namespace excel {

namespace kit = weir::kit;
using weir::Error;

namespace {

constexpr size_t block_size = 64 << 10;
constexpr unsigned parse_options = pugi::parse_default | pugi::parse_ws_pcdata_single;

}  // namespace

Error damaged(std::string_view why) {
  return Error("the workbook is damaged: {}", why).hint("save or fetch it again");
}

Archive open_zip(const std::string& path) {
  int code = 0;
  zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
  if (archive != nullptr) return {archive, zip_discard};
  if (code == ZIP_ER_NOZIP)
    throw Error("it is not a whole .xlsx workbook")
        .hint("if it is an .xls, a CSV or has a password, save it as .xlsx without one");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw Error("cannot open it: {}", reason);
}

bool Part::exists(const Archive& archive, const std::string& name) {
  return zip_name_locate(archive.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
}

Part::Part(const Archive& archive, const std::string& name)
    : archive_(archive),
      name_(kit::printable(name)),
      file_(zip_fopen(archive.get(), name.c_str(), ZIP_FL_NOCASE), zip_fclose) {
  if (!file_)
    throw Error("it is not an .xlsx workbook: {}: {}", name_, zip_strerror(archive.get()))
        .hint("save it as .xlsx");
}

bool Part::read(std::string& text, size_t size) {
  const size_t kept = text.size();
  if (kept > kit::most_record_bytes) throw damaged(name_ + " has an element of over 64 MiB");
  text.resize(kept + size);
  const zip_int64_t count = zip_fread(file_.get(), &text[kept], size);
  if (count < 0) throw damaged(name_ + ": " + zip_file_strerror(file_.get()));
  text.resize(kept + static_cast<size_t>(count));
  return count > 0;
}

pugi::xml_document Part::parse() {
  std::string text;
  while (read(text, block_size)) {
  }
  pugi::xml_document document;
  if (const auto result = document.load_buffer(text.data(), text.size(), parse_options); !result)
    throw damaged(name_ + ": " + result.description());
  return document;
}

ElementRuns::ElementRuns(Part part, std::string_view list, std::string_view element)
    : part_(std::move(part)) {
  for (size_t start = 0;;) {
    const size_t open = text_.find('<', start);
    const size_t close = text_.find('>', std::min(open, text_.size()));
    if (close == std::string::npos) {
      read_more(block_size);
      continue;
    }
    start = close + 1;
    const std::string name = text_.substr(open + 1, text_.find_first_of(" \t\r\n/>", open) - open - 1);
    if (local_name(name.c_str()) != list) continue;
    const std::string prefix = name.substr(0, name.size() - list.size());
    opening_ = weir::format("<{}{}", prefix, element);
    closing_ = weir::format("</{}{}>", prefix, element);
    list_closing_ = "</" + name;
    if (text_[close - 1] == '/') text_.erase(start).append(list_closing_);
    text_.erase(0, start);
    return;
  }
}

void ElementRuns::read_more(size_t size) {
  if (!part_.read(text_, size)) throw damaged("a part of it ends early");
}

// A run is given only once more is known to follow, so that the last one has the last elements.
std::string ElementRuns::next(size_t size) {
  for (size_t searched = 0; !has_ended_; read_more(std::max(size, list_closing_.size()))) {
    const void* end =
        memmem(&text_[searched], text_.size() - searched, list_closing_.data(), list_closing_.size());
    if (end != nullptr) {
      has_ended_ = true;
      // Its checksum is tested at its end.
      for (std::string rest; part_.read(rest, block_size);) rest.clear();
      text_.resize(static_cast<size_t>(static_cast<const char*>(end) - text_.data()));
      return std::exchange(text_, "");
    }
    searched = text_.size() - std::min(text_.size(), list_closing_.size());
    const size_t last = text_.size() < size ? std::string::npos : text_.rfind(closing_);
    const size_t cut = last == std::string::npos ? last : text_.rfind(closing_, last - 1);
    if (cut == std::string::npos) continue;
    std::string run = std::exchange(text_, text_.substr(cut + closing_.size()));
    run.resize(cut + closing_.size());
    return run;
  }
  return "";
}

pugi::xml_document parse_run(std::string& run) {
  if (!kit::is_utf8(run)) throw damaged("its text is not UTF-8");
  pugi::xml_document document;
  const auto result = document.load_buffer_inplace(run.data(), run.size(),
                                                   parse_options | pugi::parse_fragment, pugi::encoding_utf8);
  if (!result) throw damaged(result.description());
  return document;
}

}  // namespace excel
