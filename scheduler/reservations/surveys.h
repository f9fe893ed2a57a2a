#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Says when to look afresh at the holds that have `like` or `adopt`. Almost any change in the
// cluster may bear on them, so instead of telling which does, all are surveyed soon after any. The
// pauses grow with the work, which so stays a small part of the scheduler's time.
class Surveys {
 public:
  // Has the hold surveyed at once, and from then on, if it is of that sort.
  void Request(const Hold& hold);
  void Remove(const Hold& hold);
  void OnAnyChange() { has_anything_changed_ = true; }

  std::optional<Time> NextDue() const;
  Hold& Take(Cluster& cluster, Time now);  // One must be due.

 private:
  using Key = std::pair<std::string, std::string>;  // Namespace and UID.

  std::set<Key> all_;
  std::set<Key> requested_;
  bool has_anything_changed_ = false;
  Time next_round_;
};

}  // namespace berth::scheduler
