// A file that a task or component writes. It appears whole, and only if the task's work is kept.
#pragma once

#include <weir/kit/os.hpp>
#include <weir/spec.hpp>

namespace weir::kit {

class FileTarget {
 public:
  // `if_exists` is fail, or says that the file may be there. Checks that it could be written, and changes
  // nothing.
  FileTarget(const Located<Path>& setting, std::string_view if_exists);

  // With its links followed, so that a link stays one.
  const std::string& path() const { return path_; }

  // An empty draft, with the permissions of the file that it will replace.
  File stage(const Context& context);
  // Gives the draft, once it is closed, the file's name.
  void publish(const Context& context) const;

 private:
  Node setting_;
  bool overwrites_;
  std::string path_;
  std::string draft_;
  std::optional<FileStatus> replaced_;
};

template <class T, class Owner>
void describe_if_exists(Spec<T>& spec, std::string Owner::* member) {
  spec.field("if_exists", member)
      .choices("fail overwrite")
      .fallback("fail")
      .doc("What to do if the file is there.");
}

}  // namespace weir::kit
