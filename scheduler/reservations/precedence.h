#pragma once

#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Lets pods that wait, of any scheduler, go ahead of the waiting slots that they outrank.
//
// Before such a slot takes free room, each of those pods that has room gets a turn: it is nominated
// there, in memory only, so that slots and lesser pods leave that room alone. A turn is short,
// since the pod's scheduler may see a reason that we don't, or may not be running.
class Precedence {
 public:
  explicit Precedence(Cluster& cluster) : cluster_(cluster) {}

  void Set(const PodPtr& pending);
  void Remove(const api::Pod& pod) { Erase(KeyOf(pod)); }

  // The pod was deleted and has gone. If its controller is to make another, that has a turn there.
  void ExpectReplacementOf(PodPtr pod) { departed_.push_back(std::move(pod)); }

  // To the pods that outrank the hold. A slot that gathers names its node, and gives way only to
  // pods that have been found to fit nowhere.
  void GiveTurns(const Hold& hold, const Profile& profile, Time now,
                 std::optional<NodeIndex> gathering_on = std::nullopt);

  // The waiting pods of more than this priority, the highest first.
  std::vector<const api::Pod*> Above(int64_t priority) const;

  std::optional<Time> NextDue() const;
  void Step(const Profile& profile, Time now);

 private:
  using Key = std::tuple<int64_t, Time, std::string>;  // The highest and oldest first.

  struct Turn {
    std::string node;
    Time ends;
  };
  struct Waiter {
    PodPtr pod;
    std::optional<Turn> turn;
    int turns_in_a_row = 0;
    Time last_turn_began;
    Time not_before;  // For another turn, after one that it let pass.
  };

  static Key KeyOf(const api::Pod& pod);
  bool IsPassedOver(const Waiter& waiter, const Hold& hold, Time now) const;
  bool HasRoomInItsTurn(const Waiter& waiter, const Profile& profile);
  std::optional<NodeIndex> FindRoom(const api::Pod& pod, const Profile& profile,
                                    std::optional<NodeIndex> only);
  void StartTurn(Waiter& waiter, Turn turn);
  void EndTurn(Waiter& waiter);
  void Expect(const api::Pod& departed, Time now);
  void Erase(const Key& key);

  Cluster& cluster_;
  std::minstd_rand random_;
  std::map<Key, Waiter> waiters_;
  std::set<Key> expected_;  // Those of them that don't exist yet.
  std::set<std::pair<Time, Key>> turn_ends_;
  std::vector<PodPtr> departed_;
};

}  // namespace berth::scheduler
