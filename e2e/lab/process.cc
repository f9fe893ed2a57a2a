#include "e2e/lab/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "e2e/lab/descriptor.h"

namespace berth::lab {
namespace {

Result<std::string> FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (access(name.c_str(), X_OK) == 0) return name;
    return Fail("cannot run {}: {}", name, LastSystemError());
  }
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : Split(search_path != nullptr ? search_path : "", ':')) {
    std::string candidate = fmt::format("{}/{}", folder, name);
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return Fail("cannot run {}: it is not on the PATH", name);
}

// Runs between fork and exec, where only async-signal-safe calls are allowed.
[[noreturn]] void BecomeChild(pid_t parent, const char* program, char* const* argv, int in, int out,
                              int err) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  // Ctrl-C reaches only the parent, which then stops its children in order.
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  dup2(in, STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  execv(program, argv);
  _exit(127);
}

// Leaves the child a zombie, so that its pid can't be reused while it may still be signalled.
int AwaitExit(pid_t pid) {
  siginfo_t info{};
  while (waitid(P_PID, pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

std::string ContentOf(const Descriptor& file) {
  return ReadFile(fmt::format("/proc/self/fd/{}", file.get())).value_or("");
}

}  // namespace

Result<std::unique_ptr<Process>> Process::Start(const Arguments& command,
                                                const std::filesystem::path& log) {
  const Descriptor in(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor out(open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!in || !out) return Fail("cannot open {}: {}", log.string(), LastSystemError());
  return Start(command, in.get(), out.get(), out.get());
}

Result<std::unique_ptr<Process>> Process::Start(const Arguments& command, int in, int out,
                                                int err) {
  const Result<std::string> program = FindProgram(command.at(0));
  if (!program) return Fail(program.error());
  std::vector<char*> argv;
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  // The kernel kills the child when the thread that forked it ends, so that thread is one that
  // lasts exactly as long as the child.
  std::promise<pid_t> forked;
  std::future<pid_t> child = forked.get_future();
  auto fork_and_wait = [&, parent = getpid(), forked = std::move(forked)]() mutable {
    const pid_t pid = fork();
    if (pid == 0) BecomeChild(parent, program->c_str(), argv.data(), in, out, err);
    forked.set_value(pid);
    return pid > 0 ? AwaitExit(pid) : -1;
  };
  std::shared_future<int> exit_code = std::async(std::launch::async, std::move(fork_and_wait));
  const pid_t pid = child.get();
  if (pid < 0) return Fail("cannot run {}: fork failed", *program);
  return std::unique_ptr<Process>(new Process(pid, std::move(exit_code)));
}

Process::Process(pid_t pid, std::shared_future<int> exit_code)
    : pid_(pid), exit_code_(std::move(exit_code)) {}

Process::~Process() {
  Signal(SIGKILL);
  kill(-pid_, SIGKILL);  // Whatever it started itself.
  exit_code_.wait();
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const { kill(pid_, signal); }

std::optional<int> Process::Wait(Duration timeout) const {
  if (exit_code_.wait_for(timeout) != std::future_status::ready) return std::nullopt;
  return exit_code_.get();
}

int Process::Stop(Duration grace) const {
  Signal(SIGTERM);
  if (!Wait(grace)) Signal(SIGKILL);
  return exit_code_.get();
}

Result<Output> RunCommand(const Arguments& command, std::string_view input, Duration timeout) {
  // Files in memory, unlike pipes, never fill up and so need no reader while the child runs.
  const Descriptor in(memfd_create("in", MFD_CLOEXEC));
  const Descriptor out(memfd_create("out", MFD_CLOEXEC));
  const Descriptor err(memfd_create("err", MFD_CLOEXEC));
  if (!in || !out || !err || pwrite(in.get(), input.data(), input.size(), 0) != std::ssize(input)) {
    return Fail("cannot run {}: {}", command.at(0), LastSystemError());
  }
  const auto process = Process::Start(command, in.get(), out.get(), err.get());
  if (!process) return Fail(process.error());
  const std::optional<int> exit_code = (*process)->Wait(timeout);
  if (!exit_code) return Fail("{} did not end within {}s", Join(command, " "), Seconds(timeout));
  return Output{.exit_code = *exit_code, .out = ContentOf(out), .err = ContentOf(err)};
}

Result<std::string> OutputOf(const Arguments& command, std::string_view input, Duration timeout) {
  Result<Output> output = RunCommand(command, input, timeout);
  if (!output) return Fail(output.error());
  if (output->exit_code == 0) return std::move(output->out);
  return Fail("{} exited with {}: {}", std::filesystem::path(command[0]).filename().string(),
              output->exit_code, Trim(output->err));
}

}  // namespace berth::lab
