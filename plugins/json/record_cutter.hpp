// Finds the records of a JSON file of any size, without parsing them.
#pragma once

#include <weir/kit/os.hpp>

namespace json {

struct Records {
  struct Span {
    size_t offset;
    size_t size;
    uint64_t line;
  };
  std::string text;  // with room after it for the parser's overrun
  std::vector<Span> spans;
};

class RecordCutter {
 public:
  // `path` leads through objects to the list of records.
  RecordCutter(const weir::kit::File& file, std::vector<std::string> path, bool null_is_empty);

  // About `size` bytes of them; none at the end.
  Records next(size_t size);

 private:
  bool read_more();
  // The next character that is not a space; 0 at the end.
  char peek();
  bool take(char wanted);
  void expect(char wanted);
  [[noreturn]] void fail(std::string_view what) const;

  // These move past what they return.
  std::string_view line();
  std::string_view value(bool keeps);
  std::optional<std::string_view> next_record();

  bool has_a_record_on_each_line();
  void enter_document();
  void leave_document();
  // Whether the object goes on to this key.
  bool find_key(const std::string& name);

  const weir::kit::File& file_;
  std::vector<std::string> path_;
  bool null_is_empty_;
  uint64_t file_offset_ = 0;
  std::string buffer_;
  size_t at_ = 0;
  uint64_t line_ = 1;
  uint64_t record_line_ = 1;
  bool is_by_line_ = false;
  bool is_in_document_ = false;
  bool is_in_list_ = false;
  bool is_first_ = false;
  size_t depth_ = 0;  // how many steps of the path this document has
  bool is_null_ = false;
  bool has_other_keys_ = false;
};

}  // namespace json
