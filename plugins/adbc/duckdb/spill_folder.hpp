#pragma once

#include <weir/kit/os.hpp>
#include <weir/plugin.hpp>

namespace adbc {

// A temporary folder for what does not fit in memory. Making one removes those that killed runs left.
class SpillFolder : public weir::Object {
 public:
  SpillFolder();
  ~SpillFolder() override;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  weir::kit::File in_use_;
};

}  // namespace adbc
