#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/clock.h"
#include "kube/runtime/backoff.h"

namespace berth::kube {

// Keys that need work, in the order in which they fall due. A key is queued at most once, and is
// never handed out while it is being worked on. Pure: it reads no clock.
class WorkQueue {
 public:
  explicit WorkQueue(Backoff backoff = {std::chrono::milliseconds(20), std::chrono::minutes(1)})
      : backoff_(backoff) {}

  // If the key is already queued, the earlier time holds.
  void Add(const std::string& key, Time due);

  // A key that is due, if any. Answer with Succeeded or Failed.
  std::optional<std::string> Take(Time now);
  void Succeeded(const std::string& key);
  void Failed(const std::string& key, Time now);  // Queues it again, later with each failure.

  std::optional<Time> NextDue() const;
  size_t size() const { return schedule_.size(); }

 private:
  using Schedule = std::multimap<Time, std::string>;

  struct Entry {
    std::optional<Schedule::iterator> queued;
    bool taken = false;
    std::optional<Time> due_again;  // Asked for while it was taken.
    int failures = 0;
  };

  Entry& Release(const std::string& key);

  Backoff backoff_;
  Schedule schedule_;
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace berth::kube
