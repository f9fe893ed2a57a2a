#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "kube/http/task.h"

namespace berth::kube {

// An event loop. Whatever runs on it runs on one thread, and so needs no locks. It must outlive
// everything that uses it.
class Loop {
 public:
  Loop();
  ~Loop();

  // Runs the loop on this thread until `task` ends. Other tasks then pause until the next Run.
  void Run(Task<> task);
  template <typename T>
  T Run(Task<T> task) {
    std::optional<T> result;
    Run(Store(std::move(task), &result));
    return std::move(*result);
  }

  // Has the loop call `work`. The only method that other threads may use.
  void Post(std::function<void()> work);

 private:
  friend class Listener;
  friend class TaskGroup;
  struct Context;

  template <typename T>
  static Task<> Store(Task<T> task, std::optional<T>* result) {
    result->emplace(co_await std::move(task));
  }

  boost::asio::any_io_executor executor();
  void RunUntil(const std::function<bool()>& done);

  std::unique_ptr<Context> context_;
};

Task<> Sleep(Duration duration);

// Lets everything else that is ready, I/O included, have a turn.
Task<> Yield();

// Unwinds the caller if it has been cancelled. For code that awaits Asio's operations directly.
Task<> UnwindIfCancelled();

// Whether the descriptor, which stays the caller's, had data or an end to read within `patience`.
Task<bool> WaitReadable(int descriptor, Duration patience);

// Catches SIGTERM and SIGINT for as long as it waits for one.
Task<> WaitForTermination();

}  // namespace berth::kube
