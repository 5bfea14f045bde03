// A setting that names one file, or several by a pattern.
#pragma once

#include <weir/spec.hpp>

namespace weir::kit {

// Only the * ? and [ that the author wrote in the path's last part are wildcards. What a ${{ }} gives
// stands for itself, and so does a name that exists.
class FileSelection {
 public:
  FileSelection(const Context& context, const Located<Path>& setting);

  // With no / at its end.
  const std::string& path() const { return path_; }
  std::string folder() const;
  bool is_pattern() const;
  // The files that a pattern matches, sorted; otherwise the path, if anything is there.
  std::vector<std::string> list() const;
  // Says that list() is empty, and why that may be.
  Error nothing_found() const;
  // Whether a ${{ }} is empty or climbs out of a folder, so that the path may take in more than was meant.
  bool has_doubtful_value() const { return has_doubtful_value_; }

 private:
  std::string path_;
  std::string pattern_;  // empty if the last part has no wildcard
  bool has_doubtful_value_ = false;
};

// The files of a source, in order. Fails if a setting finds none, or if one would be read twice.
std::vector<std::string> require_files(const Context& context, const std::vector<Located<Path>>& settings);

// For a variable, which holds only UTF-8.
Value path_as_value(const std::string& path);

}  // namespace weir::kit
