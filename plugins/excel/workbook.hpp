// What a sheet's cells refer to: the workbook's strings, number formats and date system.
#pragma once

#include <weir/spec.hpp>

#include "parts.hpp"

namespace excel {

struct NumberFormat {
  bool shows_date = false;
  bool shows_time = false;
  bool is_duration = false;  // such as [h]:mm
  size_t least_digits = 0;   // of a format such as 00000
};

// The text of a shared or an inline string.
void add_rich_text(pugi::xml_node item, std::string& out);

class Workbook {
 public:
  explicit Workbook(const std::string& path);

  struct Sheet {
    std::string name;
    std::string part;
    bool is_hidden;
  };

  const std::vector<Sheet>& sheets() const { return sheets_; }
  // In any letter case.
  const Sheet& sheet_named(const weir::Located<std::string>& name) const;
  ElementRuns rows_of(const Sheet& sheet) const { return {Part(archive_, sheet.part), "sheetData", "row"}; }

  // Strings are read only as far as they are asked for, so that finding a header is quick.
  void read_strings(size_t count, const weir::Context& context);
  std::string_view string(size_t index) const;

  NumberFormat format(size_t style) const {
    return style < formats_.size() ? formats_[style] : NumberFormat();
  }
  bool counts_from_1904() const { return counts_from_1904_; }

 private:
  void read_formats(const std::string& part);

  Archive archive_;
  std::vector<Sheet> sheets_;
  std::vector<NumberFormat> formats_;
  bool counts_from_1904_ = false;
  std::optional<ElementRuns> unread_strings_;
  std::string strings_;
  std::vector<uint32_t> string_starts_{0};
};

}  // namespace excel
