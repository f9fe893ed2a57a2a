#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

namespace berth::lab {

using Arguments = std::vector<std::string>;

// A child process that never outlives this object, nor this process, even after `kill -9`.
class Process {
 public:
  // Runs `command`, looked up on the PATH, and appends all that it prints to the file `log`.
  static Result<std::unique_ptr<Process>> Start(const Arguments& command,
                                                const std::filesystem::path& log);

  // The same, on the given descriptors, which stay the caller's.
  static Result<std::unique_ptr<Process>> Start(const Arguments& command, int in, int out, int err);

  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool Running() const { return !Wait(Duration::zero()); }
  void Signal(int signal) const;

  // The exit code as a shell reports it (128 plus the signal), or nothing if it is still running.
  std::optional<int> Wait(Duration timeout) const;

  // Asks with SIGTERM, insists with SIGKILL after `grace`, and returns the exit code.
  int Stop(Duration grace = std::chrono::seconds(10)) const;

 private:
  Process(pid_t pid, std::shared_future<int> exit_code);

  pid_t pid_;
  std::shared_future<int> exit_code_;
};

struct Output {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Runs `command` to its end with `input` as its standard input. Fails only if it can't start or
// takes too long.
Result<Output> RunCommand(const Arguments& command, std::string_view input = {},
                          Duration timeout = std::chrono::minutes(2));

// The standard output of a command that exits with 0; otherwise its standard error, as the failure.
Result<std::string> OutputOf(const Arguments& command, std::string_view input = {},
                             Duration timeout = std::chrono::minutes(2));

}  // namespace berth::lab
