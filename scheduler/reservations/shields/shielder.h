#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Keeps each slot's idle part behind a shield, or behind a marker whenever a shield can't be there.
//
// It has no memory of a handover: every step follows from the slot and its shield pods as they are.
// An assumed owner makes the shield too large; a wrong shield calls for a marker; a marker that
// stands lets the shield go; the Binder waits for that. So a new leader carries on where the last
// stopped. Shield pods are named after their slots, which makes asking twice harmless.
class Shielder {
 public:
  explicit Shielder(Cluster& cluster) : cluster_(cluster), shield_pods_(ShieldPodsOf(cluster)) {}

  void Set(const api::ShieldPod& shield_pod);
  void Remove(const api::ShieldPod& shield_pod);
  void OnRaised(const api::ShieldPod& shield_pod, const Result<std::string>& uid, Time now);
  void OnMissing(const api::ShieldPod& shield_pod);

  void OnNodeChanged(NodeIndex node);  // Or its pods, or its slots.
  void OnGuestChanged(const Resident& pod);
  void OnDemandChanged(std::string place) { to_visit_.insert(std::move(place)); }

  std::optional<Time> NextDue() const;

  // Sees to one node, or to the pending shields of one Demand.
  void Step(Time now, Decisions& decisions);

 private:
  using Entry = ShieldPodSet::Entry;

  // One visit to a place. Whatever it doesn't keep, goes.
  struct Visit {
    std::string place;
    Time now;
    Decisions& decisions;
    ShieldPodSet::ByName& shield_pods;
    std::set<std::string> kept;
    bool is_unrelieved = false;  // Something that was asked for doesn't stand yet.
  };

  // Room to keep from others.
  struct Ward {
    const Hold& hold;        // Says what its shield pods tolerate.
    api::ShieldPod shield;   // For as much as is vacant.
    api::Resources whole;    // That, and what pods have that are coming or going.
    bool may_run = false;    // The shield.
    bool is_settled = true;  // No handover is going on.
  };

  Entry* Find(const api::ShieldPod& shield_pod);
  void Forget(const api::ShieldPod& shield_pod);
  void ShieldSlot(Visit& visit, const Hold& hold, const Hold::Slot& slot);
  void ShieldNode(Visit& visit, NodeIndex node, bool has_changed);
  void ShieldBookings(Visit& visit, NodeIndex node);
  void Cover(Visit& visit, NodeIndex node, const Ward& ward);
  bool AwaitsPendingShields(const Visit& visit, const std::string& reservation);
  void Show(Visit& visit, const Demand& demand);
  const Entry& Keep(Visit& visit, const Hold& hold, api::ShieldPod shield_pod);
  Entry& Want(Visit& visit, const api::ShieldPod& shield_pod);
  bool TakeTurnToRaise(Visit& visit, Entry& entry);
  bool Retire(Visit& visit, Entry& entry);
  void Seek(Visit& visit, Entry& entry);
  void Drop(Visit& visit, Entry& entry);
  bool HasCome(const Visit& visit, Time time);
  void Touch(const api::ShieldPod& shield_pod);

  Cluster& cluster_;
  ShieldPodSet& shield_pods_;
  std::set<std::string> to_visit_;
  std::set<std::pair<Time, std::string>> alarms_;
  std::map<std::string, std::set<std::string>>
      awaiting_;  // The nodes whose shields wait for a Reservation's pending ones to go.
  std::set<std::string> changed_at_;  // Nodes whose slots may have turned ready or unready.
};

}  // namespace berth::scheduler
