#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Says when to look afresh at the holds that have `like` or `adopt`, or that were refused a booking
// or their group's room. Almost any change in the cluster may bear on them, so instead of telling
// which does, all are surveyed in a round soon after any. The pause after a round grows with the
// time that it took, so they starve no other work.
class Surveys {
 public:
  // Has the hold surveyed at once, and in every round, if it is of that sort.
  void Request(const Hold& hold);
  void Remove(const Hold& hold);

  // After a review, which may have changed the hold's sort.
  void Follow(const Hold& hold);

  // Room has come free that a refused hold should have before any pod does.
  void Hurry();

  void OnAnyChange() { has_anything_changed_ = true; }

  // Null if no hold is to be surveyed now.
  Hold* Take(Cluster& cluster);

  // Begins or ends a round. For when that is due, and all that came of the last surveys is done.
  void Advance(Time now);
  std::optional<Time> NextDue() const;

 private:
  using Key = std::pair<std::string, std::string>;  // Namespace and UID.

  std::set<Key> all_;
  std::set<Key> refused_;
  std::set<Key> requested_;
  bool has_anything_changed_ = false;
  std::optional<Time> round_began_;
  Time next_round_;
  Time next_round_in_a_hurry_;
};

}  // namespace berth::scheduler
