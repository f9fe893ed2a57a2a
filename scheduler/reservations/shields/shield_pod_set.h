#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "api/shield_pod.h"
#include "scheduler/ledger/ledger.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler {

// Pending shields that are alike but for their numbers.
struct Demand {
  api::ShieldPod first;
  api::ShieldPod::Wants wants;
  std::string identity;  // Of what asks, and of its wants: a namesake's needn't be the same.
  std::string why;
  int64_t count = 0;
};

// The shields and markers that exist or have been asked for. The ledger never counts them, since
// it counts their slots; but a kubelet counts shields, and so they can be in a pod's way.
class ShieldPodSet {
 public:
  struct Entry {
    api::ShieldPod shield_pod;
    bool seen = false;                // By the watch.
    bool raising = false;             // A CreateShieldPod is unanswered.
    std::optional<std::string> made;  // The UID that the last successful one gave.
    bool sought = false;              // There has been a FindShieldPod since the last.
    bool dropped = false;
    std::string refusal;                 // Of the last CreateShieldPod.
    std::optional<Time> not_before;      // For the next one.
    Duration pause{};                    // Before that, doubled at each refusal.
    std::optional<Time> unwanted_since;  // Of a marker.

    bool IsGoing() const { return dropped || shield_pod.meta.deleted || shield_pod.finished; }
    bool Stands() const { return shield_pod.stands && !IsGoing(); }
    bool IsSeenByOthers() const {
      return shield_pod.role == api::ShieldPod::Role::kShield ? seen && !IsGoing() : Stands();
    }
    bool MayExist() const { return seen || raising || made; }
    // Whether there may be a pod of its name beyond what the watch has shown.
    bool MayBeAheadOfWatch() const {
      return raising || (made && (!seen || made != shield_pod.meta.uid));
    }
    bool TakesRoom() const {
      return shield_pod.role == api::ShieldPod::Role::kShield &&
             ((seen && !shield_pod.finished) || MayBeAheadOfWatch());
    }
    bool IsOf(const std::string& reservation, int64_t slot) const {
      return shield_pod.slot == slot && shield_pod.reservation == reservation;
    }
  };
  using ByName = std::map<std::string, Entry>;

  ShieldPodSet(Ledger& ledger, const Calendar& calendar) : ledger_(ledger), calendar_(calendar) {}

  const ByName& At(const std::string& place) const;

  // Whether a kubelet would admit this much beside the node's pods, assumed ones too, and shields.
  bool LeavesRoom(NodeIndex node, const Amounts& more) const;

  // Whether an assumed pod must wait for a shield to stop. `claimed` has its slot, if any, and
  // `later` is taken by assumed pods that wait for something else.
  bool IsInTheWayOf(const Resident& pod, const Hold* claimed, const Amounts& later) const;

  // One that takes all of its idle room.
  bool HasStandingShield(const Hold& hold, const Hold::Slot& slot) const;

  bool IsGuarded(const Hold& hold, const Hold::Slot& slot) const;  // By a shield or a marker.

  // Why other schedulers or autoscalers don't see all of the hold, if they don't.
  std::optional<Hold::Problem> ExposureOf(const Hold& hold) const;

  bool enabled = false;
  bool are_assumed = false;  // By a model of the cluster, which has none.
  std::function<bool(const std::string& node)> has_bare_devices;  // Held ones that no claim has.
  std::map<std::string, ByName> by_place;
  std::map<std::string, Demand> demands;  // By the place of their pending shields.

 private:
  Amounts TakenByShields(NodeIndex node) const;
  std::optional<Hold::Problem> ExposureOfDevices(const Hold& hold, const std::string& node) const;
  std::optional<Hold::Problem> ExposureOfBookingsOn(const std::string& node) const;

  Ledger& ledger_;
  const Calendar& calendar_;
};

// What of the slot a shield should take: all that a kubelet counts, less what its pods and
// borrowers do.
api::Resources ShieldSize(const Hold& hold, const Hold::Slot& slot);

}  // namespace berth::scheduler
