#include <weir/kit/os.hpp>
#include <weir/kit/process.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

namespace weir::kit {

namespace {

using namespace std::chrono_literals;

constexpr auto grace = 3s;
constexpr int tick_ms = 25;

template <class Result>
Result checked(Result result, std::string_view action) {
  if (result >= 0) return result;
  throw Error("cannot {}: {}", action, std::generic_category().message(errno))
      .hint("check the limits on processes, memory and open files");
}

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  void reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_ = -1;
};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The three standard streams, then a pipe for the reason why the program did not start.
using Streams = std::array<int, 4>;

// Runs in weir's memory, and so makes only system calls.
[[noreturn]] void become(const Launch& launch, char** arguments, char** environment, Streams streams) {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Its own session marks its descendants, and keeps it from waiting at a terminal for a password.
  setsid();
  // Or it would go on after a kill of weir, beside the next run. posix_spawn cannot ask for this.
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  constexpr int report = 3;
  bool is_ready = chdir(launch.folder.c_str()) == 0;
  for (int& stream : streams) stream = fcntl(stream, F_DUPFD, report + 1);
  for (int number = 0; number <= report; ++number)
    is_ready = dup3(streams[number], number, number == report ? O_CLOEXEC : 0) >= 0 && is_ready;
  closefrom(report + 1);
  if (is_ready) execve(launch.program.c_str(), arguments, environment);
  const int reason = errno;
  std::ignore = write(report, &reason, sizeof reason);
  _exit(127);
}

[[gnu::noinline]] pid_t spawn(const Launch& launch, char** arguments, char** environment,
                              const Streams& streams) {
  // One of weir's handlers must not run in the child.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // A fork would copy the page tables of a run that may hold gigabytes.
  const pid_t id = vfork();                                      // NOLINT(bugprone-unsafe-functions)
  if (id == 0) become(launch, arguments, environment, streams);  // NOLINT(clang-analyzer-unix.Vfork)
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id;
}

// The living members of these sessions. A session that one of their children has begun is added.
std::set<pid_t> members_of(std::set<pid_t>& sessions) {
  struct Entry {
    pid_t id, parent, session;
  };
  std::vector<Entry> living;
  std::error_code unreadable;
  for (const auto& folder : std::filesystem::directory_iterator("/proc", unreadable)) {
    Entry entry{std::atoi(folder.path().filename().c_str()), 0, 0};
    std::string line;
    if (entry.id <= 0 || !std::getline(std::ifstream(folder.path() / "stat"), line, '\0')) continue;
    char state = 'Z';
    pid_t group = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> entry.parent >> group >> entry.session;
    if (state != 'Z') living.push_back(entry);
  }
  std::set<pid_t> members;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Entry& entry : living) {
      if (!sessions.contains(entry.session) && !members.contains(entry.parent)) continue;
      sessions.insert(entry.session);
      has_grown = members.insert(entry.id).second || has_grown;
    }
  }
  return members;
}

class Child {
 public:
  void start(const Launch& launch) {
    std::vector<std::string> environment;
    for (const auto& [name, value] : launch.environment)
      environment.push_back(weir::format("{}={}", name, value));
    // Whoever started weir may have ignored it, and then no exit code is kept.
    signal(SIGCHLD, SIG_DFL);
    Pipe report;
    id_ = checked(
        spawn(launch, pointers_to(launch.arguments).data(), pointers_to(environment).data(),
              {input_.reader.get(), outputs_[0].writer.get(), outputs_[1].writer.get(), report.writer.get()}),
        "start a process");
    for (Descriptor* theirs : {&input_.reader, &outputs_[0].writer, &outputs_[1].writer, &report.writer})
      theirs->reset();
    if (int reason = 0; read(report.reader.get(), &reason, sizeof reason) > 0) {
      throw Error("cannot start '{}': {}", launch.program, std::generic_category().message(reason))
          .hint(reason == E2BIG ? "pass long text in 'stdin' or in a file"
                                : "a script needs a first line such as #!/bin/sh, which names a program that "
                                  "exists and has no Windows line end");
    }
    ended_.reset(static_cast<int>(checked(syscall(SYS_pidfd_open, id_, 0), "watch a process")));
    checked(fcntl(input_.writer.get(), F_SETFL, O_NONBLOCK), "set up a pipe");
  }

  Ending follow(std::string_view input, const Listener& listener) {
    const std::array receivers{&listener.on_output, &listener.on_error_output};
    for (bool has_ended = false; !has_ended;) {
      listener.on_tick();
      if (input.empty()) input_.writer.reset();
      std::array<pollfd, 4> events{{{outputs_[0].reader.get(), POLLIN, 0},
                                    {outputs_[1].reader.get(), POLLIN, 0},
                                    {input_.writer.get(), POLLOUT, 0},
                                    {ended_.get(), POLLIN, 0}}};
      if (poll(events.data(), events.size(), tick_ms) < 0 && errno != EINTR)
        checked(-1, "wait for a process");
      has_ended = events[3].revents != 0;
      // Once it has ended, all that it wrote is in the pipes. Whoever else holds them is not waited for.
      for (size_t i = 0; i < outputs_.size(); ++i) {
        if (events[i].revents == 0 && !has_ended) continue;
        const std::string bytes = take_waiting(outputs_[i].reader);
        bytes.empty() ? outputs_[i].reader.reset() : (*receivers[i])(bytes);
      }
      if (events[2].revents != 0) {
        const ssize_t count = write(input_.writer.get(), input.data(), input.size());
        if (count >= 0) input.remove_prefix(static_cast<size_t>(count));
        if (count < 0 && errno == EPIPE) input = {};
      }
    }
    int status = 0;
    checked(waitpid(std::exchange(id_, 0), &status, 0), "learn how a process ended");
    if (WIFEXITED(status)) return {WEXITSTATUS(status), ""};
    return {128 + WTERMSIG(status),
            weir::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))};
  }

  // The child is reaped last, so that no other process can be given its id meanwhile.
  void end_with_descendants() {
    if (id_ <= 0) return;
    std::set<pid_t> sessions{id_};
    for (const pid_t member : members_of(sessions)) kill(member, SIGTERM);
    const auto start = std::chrono::steady_clock::now();
    for (std::set<pid_t> members; !(members = members_of(sessions)).empty();) {
      const auto waited = std::chrono::steady_clock::now() - start;
      // One that is another user's, or is stuck on a dead disk, cannot be killed.
      if (waited > 2 * grace) break;
      if (waited > grace) {
        for (const pid_t member : members) kill(member, SIGKILL);
      }
      // A full pipe would keep it from tidying up.
      for (const Pipe& output : outputs_) take_waiting(output.reader);
      std::this_thread::sleep_for(10ms);
    }
    // With no descriptor to spare, the list of processes reads as empty.
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, WNOHANG);
  }

 private:
  static std::string take_waiting(const Descriptor& pipe) {
    int size = 0;
    if (pipe.get() >= 0) checked(ioctl(pipe.get(), FIONREAD, &size), "look at a pipe");
    std::string bytes(static_cast<size_t>(size), '\0');
    if (size > 0) bytes.resize(checked(read(pipe.get(), bytes.data(), bytes.size()), "read a pipe"));
    return bytes;
  }

  pid_t id_ = 0;
  Descriptor ended_;
  Pipe input_;
  std::array<Pipe, 2> outputs_;
};

bool is_executable(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string make_scratch_folder() {
  std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "weir-XXXXXX";
  if (mkdtemp(path.data()) == nullptr)
    throw Error("cannot make the folder '{}': {}", path, std::strerror(errno));
  return path;
}

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '='))
      environment.emplace(std::string_view(*entry, equals), equals + 1);
  }
  return environment;
}

std::string find_program(const std::string& name, const std::string& folder, const Environment& environment) {
  std::string beside = (std::filesystem::path(folder) / name).lexically_normal();
  if (!name.contains('/')) {
    const auto given = environment.find("PATH");
    for (const std::string& entry :
         weir::split(given == environment.end() ? "/usr/bin:/bin" : given->second, ':')) {
      // A relative entry would make the choice depend on where weir was started.
      std::string path = std::filesystem::path(entry) / name;
      if (entry.starts_with('/') && is_executable(path)) return path;
    }
  } else if (is_executable(beside)) {
    return beside;
  } else if (status_of(beside)) {
    throw Error("'{}' is not a program that may be run", beside)
        .hint("allow it with chmod +x, or put its interpreter first, as in [sh, {}]", name)
        .may_appear_later();
  }
  Error error("there is no program '{}'", name);
  if (name.contains(' ')) {
    error.hint("there is no shell, so list the program and each argument apart: [PROGRAM, ARG, ...]");
  } else if (!name.empty() && status_of(beside)) {
    error.hint("for the file beside the package, write ./{}", name);
  } else {
    error.hint("install it, or check its path");
  }
  throw error.may_appear_later();
}

Ending run_program(const Launch& launch, const Listener& listener) {
  Child child;
  try {
    child.start(launch);
    return child.follow(launch.input, listener);
  } catch (...) {
    child.end_with_descendants();
    throw;
  }
}

}  // namespace weir::kit
