#include "duckdb_file.hpp"

#include <weir/kit/os.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace adbc {

namespace {

// DuckDB's words for a file that another has.
constexpr std::string_view conflict = "Conflicting lock";

// Takes the first byte over from DuckDB's lock, which covers the rest meanwhile. This kind of lock belongs to
// its descriptor, and conflicts with DuckDB's even within a process.
class FirstByteLock : public weir::Object {
 public:
  FirstByteLock(const std::string& path, bool is_shared)
      : descriptor_(::open(path.c_str(), (is_shared ? O_RDONLY : O_RDWR) | O_CLOEXEC)) {
    if (set(F_SETLK, F_UNLCK) && set(F_OFD_SETLK, is_shared ? F_RDLCK : F_WRLCK)) return;
    const int reason = errno;
    close(descriptor_);
    throw Error("cannot lock '{}': {}", path, reason == EAGAIN ? conflict : std::strerror(reason));
  }
  ~FirstByteLock() override {
    // A forked child may still have the descriptor.
    set(F_OFD_SETLK, F_UNLCK);
    close(descriptor_);
  }

 private:
  bool set(int command, int16_t type) const {
    struct flock range{};
    range.l_type = type;
    range.l_len = 1;
    return descriptor_ >= 0 && fcntl(descriptor_, command, &range) == 0;
  }

  int descriptor_;
};

std::unique_ptr<Database> open_and_lock(const weir::Context& context,
                                        const std::function<std::unique_ptr<Database>()>& open) {
  // One thread at a time may be between the two locks, and plugins share no mutex.
  const kit::File turn("/proc/self/comm", kit::File::Mode::read);
  for (; !turn.try_lock(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
    context.stop_if_cancelled();
  std::unique_ptr<Database> database = open();
  const Connection::Rows files =
      Connection(context, {database.get(), [](Database* /*lent*/) {}}, duckdb_dialect)
          .run("select path, readonly::int from duckdb_databases() where database_name = current_database()");
  if (const auto& file = files.at(0); kit::status_of(file[0]))
    database->file_lock = std::make_unique<FirstByteLock>(file[0], file[1] == "1");
  return database;
}

}  // namespace

std::unique_ptr<Database> open_duckdb_alone(const weir::Context& context, int64_t seconds_to_wait,
                                            const std::function<std::unique_ptr<Database>()>& open) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline =
      Clock::now() + std::chrono::seconds(std::clamp<int64_t>(seconds_to_wait, 0, 86'400));
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    try {
      return open_and_lock(context, open);
    } catch (Error& error) {
      if (!error.message().contains(conflict) && !error.message().contains("Could not set lock")) throw;
      context.stop_if_cancelled();
      if (Clock::now() >= deadline) {
        throw error.of_kind(WEIR_PROBLEM_CONNECTION)
            .hint(
                "close the program that has it open, or raise a duckdb connection's lock_timeout; within a "
                "run, reach the file only through connections of type duckdb");
      }
    }
  }
}

}  // namespace adbc
