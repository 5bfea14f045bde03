// Files, with the locks, flushes and renames that the standard library lacks. Every failure is a
// weir::Error that names the path.
#pragma once

#include <weir/abi/files.h>
#include <weir/error.hpp>

#include <functional>

namespace weir::kit {

struct FileStatus {
  weir_file_stamp stamp;
  uint64_t device;
  bool is_regular;
  bool is_folder;
  bool is_ours;  // owned by this process's user
  bool is_link;
  uint32_t permissions;  // as chmod counts them
};

inline bool same_stamp(const weir_file_stamp& a, const weir_file_stamp& b) {
  return a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

enum class Links : uint8_t { follow, keep };

// None if nothing is there.
std::optional<FileStatus> status_of(const std::string& path, Links links = Links::follow);

// Checks that a file can be read. If it is missing, the error says that it may appear later.
FileStatus require_file(const std::string& path);
// The same for a folder that is to be listed.
void require_folder(const std::string& path);
// Checks that a file could be made at this path, with any folders that it needs.
void require_room_for(const std::string& path);

class File {
 public:
  enum class Mode : uint8_t { read, update };

  File() = default;
  File(std::string path, Mode mode);
  // None if the file is not there.
  static std::optional<File> open_if_present(std::string path, Mode mode);
  // None if the name is taken.
  static std::optional<File> create_new(std::string path);
  // Has no name, and vanishes when it is closed.
  static File temporary();

  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  const std::string& path() const { return path_; }
  FileStatus status() const;

  // Returns less than `size` only at the end.
  size_t read_at(uint64_t offset, char* out, size_t size) const;
  std::string read_all() const;
  // Adds to the end.
  void write(std::string_view bytes) const;
  // If this fails, the file is as long as it was.
  void write_whole(std::string_view bytes) const;
  // `between_blocks` may throw, to stop a long copy.
  void write_from(const File& source, uint64_t offset,
                  const std::function<void()>& between_blocks = {}) const;
  void truncate(uint64_t size) const;
  void copy_permissions(const std::string& from) const;
  // Returns once the contents are on the disk.
  void flush() const;
  // Held until the file is closed or the process dies.
  bool try_lock() const;
  // Reports what some file systems only tell on closing.
  void close();

 private:
  File(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_ = -1;
};

// Returns once a file's contents, or a folder's list of names, is on the disk. It need not exist.
void flush_path(const std::string& path);

// The same for all that has changed on a folder's file system, permissions included.
void flush_file_system(const std::string& folder);

// It may exist already. Its parent must.
void make_folder(const std::string& path);

// Makes a symbolic link that says what another says.
void copy_link(const std::string& from, const std::string& to);

// Removes a file, a link, or a folder with all in it. It need not exist.
void remove_all(const std::string& path);

void set_permissions(const std::string& path, uint32_t permissions);

bool is_mount_point(const std::string& path);

// The path with each link in it followed. It need not exist.
std::string real_path(const std::string& path);

// The user's own, or empty.
std::string home_folder();

struct FolderEntry {
  std::string name;
  std::string path;
  bool is_regular;  // or a link to a file
  bool is_folder;   // and not a link to one
};

// In no order. Empty if there is no such folder.
std::vector<FolderEntry> list_folder(const std::string& path);

enum class Renamed : uint8_t { done, name_taken, other_file_system };

// Atomic, and never replaces anything.
Renamed rename_new(const std::string& from, const std::string& to);

// Whether a name fits a pattern with * ? and [ ], in any letter case. A leading dot must be spelt out.
bool matches_pattern(const std::string& pattern, const std::string& name);

// name.csv with the number 2 is name.2.csv; with 0 it is unchanged.
std::string numbered_name(const std::string& path, size_t number);

}  // namespace weir::kit
