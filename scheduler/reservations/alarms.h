#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/clock.h"

namespace berth::scheduler {

// When to look at each of some things next.
template <typename Key>
class Alarms {
 public:
  // In place of the key's last alarm.
  void Set(const Key& key, std::optional<Time> time) {
    if (const auto last = times_.extract(key)) by_time_.erase({last.mapped(), key});
    if (!time) return;
    times_.emplace(key, *time);
    by_time_.emplace(*time, key);
  }

  std::optional<Time> NextDue() const {
    return by_time_.empty() ? std::nullopt : std::optional(by_time_.begin()->first);
  }
  bool IsDue(Time now) const { return !by_time_.empty() && by_time_.begin()->first <= now; }

  // The first, which must exist.
  Key Take() {
    Key key = by_time_.extract(by_time_.begin()).value().second;
    times_.erase(key);
    return key;
  }

 private:
  std::map<Key, Time> times_;
  std::set<std::pair<Time, Key>> by_time_;
};

}  // namespace berth::scheduler
