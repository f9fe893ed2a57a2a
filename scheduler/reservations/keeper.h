#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {

// Keeps every Reservation's slots as its spec wants them: places, grows, moves, spends and
// expires them. Events only mark what to look at; all judging happens in Step, from the state of
// the cluster then, so it is the same after a restart.
class Keeper {
 public:
  using IsPending = std::function<bool(const std::string& pod_uid)>;

  Keeper(Cluster& cluster, IsPending is_pending)
      : cluster_(cluster), is_pending_(std::move(is_pending)) {}

  void Set(ReservationPtr reservation);
  void Remove(const api::ObjectMeta& reservation);
  void SetProfile(ProfilePtr profile);  // The one that places slots.

  void OnChange(const Change& change);
  void OnClaimChanged(const SlotKey& slot);
  void OnNoLongerPending(const std::string& pod_uid);

  // The slots on this node may no longer fit there.
  void Suspect(NodeIndex node);

  std::optional<Time> NextDue() const;

  // Does one small piece of what is due.
  void Step(Time now, Decisions& decisions);

  std::optional<api::Reservation::Status> StartStatusWrite(const api::ObjectMeta& reservation,
                                                           Time now);

 private:
  // Holds are served oldest first.
  struct HoldId {
    Time created;
    std::string ns;
    std::string uid;

    auto operator<=>(const HoldId&) const = default;
  };
  static HoldId IdOf(const api::ObjectMeta& meta) { return {meta.created, meta.ns, meta.uid}; }

  void Forget(const Hold& hold);
  void Verify(const std::string& node);
  void Review(Hold& hold, Time now);
  void SettleClaim(Hold& hold, const Hold::Slot& slot);
  bool EndIfOver(Hold& hold, Time now);
  std::optional<Hold::Problem> Grow(Hold& hold);
  std::optional<Hold::Problem> Fill(Hold& hold);

  bool FitsInPlace(const Hold& hold, const Hold::Slot& slot, const api::Resources& size);
  tl::expected<Choice, Refusal> FindNode(const Hold& hold);

  Cluster& cluster_;
  IsPending is_pending_;
  ProfilePtr profile_;
  std::minstd_rand random_;

  std::set<HoldId> to_review_;
  std::set<std::string> suspect_nodes_;
  std::set<std::pair<Time, HoldId>> expiries_;
  std::map<std::string, SlotKey> inherited_promises_;  // By the UID of a pending pod.
  std::map<HoldId, Amounts> wanting_;  // What a node must have free to be worth a new try.
};

}  // namespace berth::scheduler
