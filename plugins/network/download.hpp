// A file that is being fetched. It has a hidden name until it is complete and on the disk.
#pragma once

#include <weir/kit/os.hpp>

namespace network {

class Download {
 public:
  Download(std::string path, bool replaces);
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download();

  const weir::kit::File& draft() const { return draft_; }
  void finish();
  // For when nothing came, so that the file that it was to replace does not pass for a new one.
  void remove_old() const;

 private:
  std::string path_;
  bool replaces_;
  weir::kit::File draft_;
  bool is_finished_ = false;
};

}  // namespace network
