#include "e2e/playground/commands.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>

#include "base/file.h"
#include "e2e/lab/descriptor.h"
#include "e2e/lab/wait.h"

namespace berth::lab {
namespace {

namespace fs = std::filesystem;

// Holds back the signals that ask us to end, so that the clusters are stopped in order. Make one
// before any thread starts.
class Interruptions {
 public:
  Interruptions() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // A signal that has come, or a negative number.
  int Poll() const {
    const timespec no_wait{};
    return sigtimedwait(&signals_, nullptr, &no_wait);
  }

  void Wait() const {
    while (sigwaitinfo(&signals_, nullptr) < 0) {
    }
  }

 private:
  sigset_t signals_{};
};

// The playground holds a lock on a file, so the kernel names its process, and never a stale one.
std::optional<pid_t> RunningPlayground(const fs::path& state) {
  const Descriptor file(open((state / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock{.l_type = F_WRLCK};
  if (!file || fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
    return std::nullopt;
  return lock.l_pid;
}

std::string ShellQuoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

// The background process. It closes `starting` once the playground is up, or by exiting.
Result<int> Serve(const PlaygroundOptions& options, const fs::path& state, int starting) {
  setsid();
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor log(open((state / "log").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  dup2(nothing.get(), STDIN_FILENO);
  dup2(log.get(), STDOUT_FILENO);
  dup2(log.get(), STDERR_FILENO);

  const Descriptor file(open((state / "lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  struct flock lock{.l_type = F_WRLCK};
  if (fcntl(file.get(), F_SETLK, &lock) != 0) return Fail("cannot lock: {}", LastSystemError());

  const Interruptions interruptions;
  const auto playground = Playground::Start(options);
  if (!playground) return Fail(playground.error());
  std::ofstream script(state / "env");
  for (const auto& [name, value] : (*playground)->Environment()) {
    script << "export " << name << "=" << ShellQuoted(value) << "\n";
  }
  script.close();
  close(starting);

  interruptions.Wait();
  fs::remove(state / "env");
  return 0;
}

}  // namespace

Result<int> RunInPlayground(const PlaygroundOptions& options, const Arguments& command) {
  const Interruptions interruptions;
  const auto playground = Playground::Start(options);
  if (!playground) return Fail(playground.error());

  Arguments wrapped = {"env"};
  for (const auto& [name, value] : (*playground)->Environment()) {
    wrapped.push_back(name + "=" + value);
  }
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const auto process = Process::Start(wrapped, nothing.get(), STDOUT_FILENO, STDERR_FILENO);
  if (!process) return Fail(process.error());

  while (true) {
    if (const int signal = interruptions.Poll(); signal > 0) {
      (*process)->Stop();
      return 128 + signal;
    }
    if (const auto exit_code = (*process)->Wait(std::chrono::milliseconds(100))) return *exit_code;
  }
}

Result<int> Up(const PlaygroundOptions& options, const fs::path& state) {
  if (!RunningPlayground(state)) {
    std::error_code error;
    fs::create_directories(state, error);
    if (!error) fs::remove(state / "env", error);
    if (error) return Fail("cannot use {}: {}", state.string(), error.message());

    std::array<int, 2> starting{};
    const pid_t pid = pipe2(starting.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0) return Fail("cannot start a background process: {}", LastSystemError());
    if (pid == 0) return Serve(options, state, starting[1]);
    close(starting[1]);
    for (char byte = 0; read(starting[0], &byte, 1) != 0;) {
    }
  }
  if (!fs::exists(state / "env")) {
    return Fail("the clusters have not started\n{}", ReadFile(state / "log").value_or(""));
  }
  fmt::print("The clusters are up. To use them:\n  . {}\n", (state / "env").string());
  return 0;
}

Result<int> Down(const fs::path& state) {
  const std::optional<pid_t> pid = RunningPlayground(state);
  // The pid is 0 if the process is in a PID namespace that we can't see.
  if (pid && (*pid <= 0 || kill(*pid, SIGTERM) != 0)) return Fail("cannot signal process {}", *pid);
  if (!WaitUntil([&] { return !RunningPlayground(state); })) {
    return Fail("the process that holds {} did not stop", (state / "lock").string());
  }
  fmt::print("{}\n", pid ? "The clusters are down." : "No clusters are up.");
  return 0;
}

}  // namespace berth::lab
