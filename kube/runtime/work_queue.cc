#include "kube/runtime/work_queue.h"

#include <algorithm>
#include <utility>

#include "base/check.h"

namespace berth::kube {

void WorkQueue::Add(const std::string& key, Time due) {
  Entry& entry = entries_[key];
  if (entry.taken) {
    entry.due_again = std::min(due, entry.due_again.value_or(due));
    return;
  }
  if (entry.queued) {
    if ((*entry.queued)->first <= due) return;
    schedule_.erase(*entry.queued);
  }
  entry.queued = schedule_.emplace(due, key);
}

std::optional<std::string> WorkQueue::Take(Time now) {
  if (schedule_.empty() || schedule_.begin()->first > now) return std::nullopt;
  std::string key = std::move(schedule_.extract(schedule_.begin()).mapped());
  Entry& entry = entries_.at(key);
  entry.queued.reset();
  entry.taken = true;
  return key;
}

void WorkQueue::Succeeded(const std::string& key) {
  Entry& entry = Release(key);
  entry.failures = 0;
  if (!entry.queued) entries_.erase(key);
}

void WorkQueue::Failed(const std::string& key, Time now) {
  Add(key, now + backoff_.After(++Release(key).failures));
}

std::optional<Time> WorkQueue::NextDue() const {
  if (schedule_.empty()) return std::nullopt;
  return schedule_.begin()->first;
}

WorkQueue::Entry& WorkQueue::Release(const std::string& key) {
  Entry& entry = entries_[key];
  Check(entry.taken, "only a key that was taken is answered for");
  entry.taken = false;
  if (const auto due = std::exchange(entry.due_again, std::nullopt)) Add(key, *due);
  return entry;
}

}  // namespace berth::kube
