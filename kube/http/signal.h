#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"
#include "kube/http/task.h"

namespace berth::kube {

// Wakes tasks of the same Loop. It must outlive those that wait for it.
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  // Wakes every task that waits, on a later turn of the loop. If none does, the next wait ends at
  // once, so a notification is never lost.
  void Notify();

  // Each says whether it was notified, rather than out of time.
  Task<bool> Wait();
  Task<bool> WaitFor(Duration patience);
  Task<bool> WaitUntil(std::optional<Time> deadline);

 private:
  class Waiter;

  std::vector<Waiter*> waiters_;
  bool pending_ = false;
};

}  // namespace berth::kube
