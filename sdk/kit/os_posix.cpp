#include <weir/kit/os.hpp>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace weir::kit {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const std::string& path) {
  const int code = errno;
  Error error("cannot {} '{}': {}", action, path, std::generic_category().message(code));
  if (code == EACCES || code == EPERM) throw error.hint("check the permissions of the file and its folder");
  if (code == ENOSPC || code == EDQUOT) throw error.hint("free some space and run again");
  throw error.hint("check the path");
}

FileStatus convert(const struct stat& status) {
  return {{status.st_ino, static_cast<uint64_t>(status.st_size),
           status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec},
          status.st_dev,
          S_ISREG(status.st_mode),
          S_ISDIR(status.st_mode),
          status.st_uid == geteuid(),
          S_ISLNK(status.st_mode),
          status.st_mode & 07777};
}

bool is_missing() { return errno == ENOENT || errno == ENOTDIR; }

int open_existing(const std::string& path, File::Mode mode) {
  return open(path.c_str(), O_CLOEXEC | (mode == File::Mode::read ? O_RDONLY : O_RDWR | O_APPEND));
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path, Links links) {
  struct stat status{};
  if ((links == Links::follow ? stat(path.c_str(), &status) : lstat(path.c_str(), &status)) == 0)
    return convert(status);
  if (is_missing()) return std::nullopt;
  fail("look at", path);
}

FileStatus require_file(const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status) throw Error("there is no file '{}'", path).hint("check the path").may_appear_later();
  if (!status->is_regular)
    throw Error("'{}' is not an ordinary file", path).hint("name a file, not a folder or a device");
  if (access(path.c_str(), R_OK) != 0) fail("read", path);
  return *status;
}

void require_folder(const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status || !status->is_folder)
    throw Error("there is no folder '{}'", path).hint("check the path").may_appear_later();
  if (access(path.c_str(), R_OK | X_OK) != 0) fail("list", path);
}

void require_room_for(const std::string& path) {
  fs::path folder = fs::path(path).parent_path();
  std::optional<FileStatus> status;
  while (!(status = status_of(folder)) && folder.has_relative_path()) folder = folder.parent_path();
  if (!status || !status->is_folder)
    throw Error("'{}' is not a folder", folder).hint("check the path '{}'", path);
  if (access(folder.c_str(), W_OK) != 0) fail("write in", folder);
}

File::File(std::string path, Mode mode) : path_(std::move(path)), descriptor_(open_existing(path_, mode)) {
  if (descriptor_ < 0) fail("open", path_);
}

std::optional<File> File::open_if_present(std::string path, Mode mode) {
  const int descriptor = open_existing(path, mode);
  if (descriptor >= 0) return File(std::move(path), descriptor);
  if (is_missing()) return std::nullopt;
  fail("open", path);
}

std::optional<File> File::create_new(std::string path) {
  const int descriptor = open(path.c_str(), O_CLOEXEC | O_RDWR | O_APPEND | O_CREAT | O_EXCL, 0666);
  if (descriptor >= 0) return File(std::move(path), descriptor);
  if (errno == EEXIST) return std::nullopt;
  fail("create", path);
}

File File::temporary() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = fs::path(folder != nullptr && *folder != '\0' ? folder : "/tmp") / "weir-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC | O_APPEND);
  if (descriptor < 0) fail("create", path);
  unlink(path.c_str());
  return {path, descriptor};
}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write", path_);
}

FileStatus File::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("look at", path_);
  return convert(status);
}

size_t File::read_at(uint64_t offset, char* out, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(descriptor_, out + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("read", path_);
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

std::string File::read_all() const {
  std::string text(status().stamp.size, '\0');
  text.resize(read_at(0, text.data(), text.size()));
  return text;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("write", path_);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

void File::write_whole(std::string_view bytes) const {
  const uint64_t size = status().stamp.size;
  try {
    write(bytes);
  } catch (const Error&) {
    truncate(size);
    throw;
  }
}

void File::write_from(const File& source, uint64_t offset,
                      const std::function<void()>& between_blocks) const {
  std::string block(std::min<uint64_t>(source.status().stamp.size + 1, 1 << 18), '\0');
  while (const size_t size = source.read_at(offset, block.data(), block.size())) {
    write({block.data(), size});
    offset += size;
    if (size < block.size()) return;
    if (between_blocks) between_blocks();
  }
}

void File::truncate(uint64_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("shorten", path_);
}

void File::copy_permissions(const std::string& from) const {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) fail("look at", from);
  if (fchmod(descriptor_, status.st_mode & 0777) != 0) fail("set the permissions of", path_);
}

void File::flush() const {
  if (fdatasync(descriptor_) != 0) fail("flush", path_);
}

bool File::try_lock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  fail("lock", path_);
}

void flush_path(const std::string& path) {
  if (const std::optional<File> file = File::open_if_present(path, File::Mode::read)) file->flush();
}

void flush_file_system(const std::string& folder) {
  const int descriptor = open_existing(folder, File::Mode::read);
  if (descriptor < 0) fail("open", folder);
  const int result = syncfs(descriptor);
  close(descriptor);
  if (result != 0) fail("flush", folder);
}

void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) fail("make the folder", path);
}

void copy_link(const std::string& from, const std::string& to) {
  std::error_code problem;
  fs::copy_symlink(from, to, problem);
  errno = problem.value();
  if (problem) fail("copy the link", from);
}

void remove_all(const std::string& path) {
  // Most are files, which take one call.
  if (unlink(path.c_str()) == 0 || is_missing()) return;
  std::error_code problem;
  fs::remove_all(path, problem);
  errno = problem.value();
  if (problem) fail("remove", path);
}

void set_permissions(const std::string& path, uint32_t permissions) {
  if (chmod(path.c_str(), permissions) != 0) fail("set the permissions of", path);
}

bool is_mount_point(const std::string& path) {
  struct statx status{};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, 0, &status) != 0) fail("look at", path);
  return (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

std::string real_path(const std::string& path) {
  std::error_code problem;
  const fs::path real = fs::weakly_canonical(path, problem);
  errno = problem.value();
  if (problem) fail("look at", path);
  return real.has_filename() ? real : real.parent_path();
}

std::string home_folder() {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : home;
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  std::vector<FolderEntry> entries;
  std::error_code problem;
  for (fs::directory_iterator entry(path, problem); entry != fs::directory_iterator();
       entry.increment(problem)) {
    std::error_code vanished;
    entries.push_back({entry->path().filename(), entry->path(), entry->is_regular_file(vanished),
                       !entry->is_symlink(vanished) && entry->is_directory(vanished)});
  }
  errno = problem.value();
  if (problem && !is_missing()) fail("list", path);
  return entries;
}

Renamed rename_new(const std::string& from, const std::string& to) {
  int result = renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
  if (result != 0 && errno == EINVAL) {
    // NFS has no such flag, and the best that it allows is to look first.
    if (status_of(to, Links::keep)) return Renamed::name_taken;
    result = rename(from.c_str(), to.c_str());
  }
  if (result == 0) return Renamed::done;
  if (errno == EEXIST) return Renamed::name_taken;
  if (errno == EXDEV) return Renamed::other_file_system;
  fail(format("move '{}' to", from), to);
}

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_PERIOD) == 0;
}

std::string numbered_name(const std::string& path, size_t number) {
  if (number == 0) return path;
  fs::path result(path);
  return result.replace_extension(format("{}{}", number, result.extension()));
}

}  // namespace weir::kit
