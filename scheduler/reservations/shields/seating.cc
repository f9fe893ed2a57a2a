#include "scheduler/reservations/shields/seating.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

bool IsShownAs(const api::Pod& pod, std::string_view reason) {
  return pod.not_scheduled && pod.not_scheduled->reason == reason;
}

// Whether they leave some label no value to have.
bool ContradictEachOther(const std::vector<api::Requirement>& tests) {
  return std::ranges::any_of(tests, [&](const api::Requirement& test) {
    const auto is_ruled_out = [&](const std::string& value) {
      return std::ranges::any_of(tests, [&](const api::Requirement& other) {
        return other.key == test.key && !other.Accepts(&value);
      });
    };
    return test.op == api::Requirement::Operator::kIn &&
           std::ranges::all_of(test.values, is_ruled_out);
  });
}

// Whether any node, even one that is yet to be bought, could have the labels for both.
bool CouldShareANode(api::Placement one, const api::Placement& other) {
  if (other.node_affinity.required) one.Require(*other.node_affinity.required);
  for (const api::StringMap& labels : {one.node_selector, other.node_selector}) {
    for (const auto& [key, value] : labels)
      one.Require(api::Requirement{.key = key, .values = {value}});
  }
  return !one.node_affinity.required ||
         !std::ranges::all_of(*one.node_affinity.required, ContradictEachOther,
                              &api::NodeSelectorTerm::labels);
}

}  // namespace

std::string SeatRemark(const Hold& hold) {
  return fmt::format("It waits for a slot of Reservation {}, which asks autoscalers for its room.",
                     hold.meta().name);
}

bool WaitsForRoom(const Cluster& cluster, const api::Pod& pod) {
  if (!pod.node_name.empty() || !pod.spec->gates.empty()) return false;
  const Nomination* nomination = cluster.nominations.Find(pod.meta.uid);
  return cluster.ledger.FindPod(pod.meta.uid) == nullptr &&
         (nomination == nullptr || !nomination->IsByPreemption());
}

Seating Seating::Of(const Cluster& cluster, const Hold& hold, int64_t slots,
                    const Seating& before) {
  if (slots == 0) return {};
  const std::string remark = SeatRemark(hold);
  const auto has_another_seat = [&](const api::Pod& pod) {
    if (before.owners.contains(pod.meta.uid)) return false;
    const SpokenFor* it = api::Find(cluster.spoken_for, pod.meta.uid);
    return (it != nullptr && it->reason == kWaitingForSlot) ||
           (IsShownAs(pod, kWaitingForSlot) && !pod.not_scheduled->message.ends_with(remark));
  };
  std::vector<const api::Pod*> waiting;
  for (const Roster::Entry& entry : cluster.roster.In(hold.meta().ns)) {
    const api::Pod& pod = *entry.pod;
    if (WaitsForRoom(cluster, pod) && WouldClaim(cluster, hold, pod) && !hold.IsLauncher(pod) &&
        hold.spec().size.Contains(pod.spec->requests) && !has_another_seat(pod) &&
        CouldShareANode(pod.spec->placement, hold.spec().placement)) {
      waiting.push_back(&pod);
    }
  }
  std::ranges::sort(waiting, {}, [&](const api::Pod* it) {
    return std::tuple(!before.owners.contains(it->meta.uid), !IsShownAs(*it, kWaitingForSlot),
                      -it->spec->priority, it->meta.created, std::string_view(it->meta.name));
  });

  Seating seating;
  int64_t slot = 0;
  api::Resources left;  // In that slot.
  int64_t last_asked_for = 0;
  for (const api::Pod* pod : waiting) {
    if (slot == 0 || !hold.IsPool() || !left.Contains(pod->spec->requests)) {
      if (slot == slots) continue;
      ++slot;
      left = hold.spec().size;
    }
    left = left.Without(pod->spec->requests);
    seating.owners.insert(pod->meta.uid);
    if (IsShownAs(*pod, "Unschedulable") && std::exchange(last_asked_for, slot) != slot)
      ++seating.slots_that_owners_ask_for;
  }
  if (slot < slots) left = hold.spec().size;
  if (slot < slots || hold.IsPool()) seating.largest_free_seat = std::move(left);
  return seating;
}

}  // namespace berth::scheduler
