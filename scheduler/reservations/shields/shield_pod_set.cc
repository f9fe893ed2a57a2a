#include "scheduler/reservations/shields/shield_pod_set.h"

#include <algorithm>
#include <ranges>

#include "api/device_resource.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {

const ShieldPodSet::ByName& ShieldPodSet::At(const std::string& place) const {
  static const ByName kNone;
  const ByName* shield_pods = api::Find(by_place, place);
  return shield_pods != nullptr ? *shield_pods : kNone;
}

Amounts ShieldPodSet::TakenByShields(NodeIndex node) const {
  Amounts taken;
  for (const Entry& entry : At(ledger_.nodes().Name(node)) | std::views::values) {
    if (entry.TakesRoom()) taken.Add(ledger_.Measure(PodOfSize(entry.shield_pod.size)));
  }
  return taken;
}

bool ShieldPodSet::LeavesRoom(NodeIndex node, const Amounts& more) const {
  Amounts wanted = TakenByShields(node);
  wanted.Add(more);
  return std::ranges::all_of(wanted, [&](Amounts::Entry it) {
    return !resource::IsAllocatable(it.id) || it.amount <= ledger_.Vacant(it.id, node);
  });
}

bool ShieldPodSet::IsInTheWayOf(const Resident& pod, const Hold* claimed,
                                const Amounts& later) const {
  const ByName& shield_pods = At(ledger_.nodes().Name(pod.node));
  if (shield_pods.empty()) return false;
  for (const auto [id, amount] : TakenByShields(pod.node)) {
    if (resource::IsAllocatable(id) && amount > ledger_.Vacant(id, pod.node) + later[id])
      return true;
  }

  // An owner doesn't make do with the node's free room, which another scheduler may take too.
  const Hold::Slot* slot = claimed != nullptr ? claimed->Find(*pod.slot) : nullptr;
  if (slot == nullptr || claimed->IsSpent(*slot)) return false;
  const std::string key = claimed->meta().Key();
  return std::ranges::any_of(shield_pods | std::views::values, [&](const Entry& it) {
    return it.TakesRoom() && it.IsOf(key, slot->id) &&
           !ShieldSize(*claimed, *slot).Contains(it.shield_pod.size);
  });
}

bool ShieldPodSet::HasStandingShield(const Hold& hold, const Hold::Slot& slot) const {
  return std::ranges::any_of(At(slot.node) | std::views::values, [&](const Entry& it) {
    return it.shield_pod.role == api::ShieldPod::Role::kShield && it.Stands() &&
           it.IsOf(hold.meta().Key(), slot.id) &&
           it.shield_pod.size.Contains(ShieldSize(hold, slot));
  });
}

// Booked room was shielded all along, so there no kubelet has anything left to refuse.
bool ShieldPodSet::IsGuarded(const Hold& hold, const Hold::Slot& slot) const {
  const std::string key = hold.meta().Key();
  return std::ranges::any_of(At(slot.node) | std::views::values,
                             [&](const Entry& it) {
                               return it.IsOf(key, slot.id) &&
                                      (hold.booking() ? it.IsSeenByOthers() : it.Stands());
                             }) ||
         ShieldSize(hold, slot).empty();
}

// Other schedulers count a shield from when it exists.
std::optional<Hold::Problem> ShieldPodSet::ExposureOfBookingsOn(const std::string& name) const {
  const std::optional<NodeIndex> node = ledger_.nodes().Find(name);
  api::Resources bare = api::ShieldablePartOf(
      RequestsOf(node ? calendar_.GapOn(*node).whole : Amounts(), ledger_.resources()));
  const std::string* refusal = nullptr;
  for (const Entry& it : At(name) | std::views::values) {
    if (it.shield_pod.reservation != api::ShieldPod::kCalendar) continue;
    if (it.IsSeenByOthers() && !it.unwanted_since) bare = bare.Without(it.shield_pod.size);
    if (!it.refusal.empty()) refusal = &it.refusal;
  }
  if (bare.empty()) return std::nullopt;
  if (refusal != nullptr) return {{"ShieldRefused", *refusal}};
  return {{"Shielding", fmt::format("the shield on node {} has yet to start", name)}};
}

std::optional<Hold::Problem> ShieldPodSet::ExposureOfDevices(const Hold& hold,
                                                             const std::string& node) const {
  if (api::DevicesAmong(hold.spec().size).empty() || !has_bare_devices || !has_bare_devices(node))
    return std::nullopt;
  return {{"Shielding", fmt::format("its devices on node {} have yet to get their claims", node)}};
}

std::optional<Hold::Problem> ShieldPodSet::ExposureOf(const Hold& hold) const {
  if (!enabled) return std::nullopt;
  if (hold.booking() && !hold.IsPromised()) {
    for (const std::string& node : hold.booking()->nodes) {
      if (hold.IsAtAPeer(node)) continue;
      if (auto exposure = ExposureOfDevices(hold, node)) return exposure;
      if (auto exposure = ExposureOfBookingsOn(node)) return exposure;
    }
  }
  // A borrower may finish at any moment, and its room is then shielded again.
  const api::Condition* ready = api::FindCondition(hold.reservation().status.conditions, "Ready");
  const bool stays_ready = hold.spec().lend && ready != nullptr && ready->IsTrue();

  const std::string key = hold.meta().Key();
  std::vector<const Hold::Slot*> exposed;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (hold.IsSpent(slot) || hold.IsAtAPeer(slot.node)) continue;
    if (auto exposure = stays_ready ? std::nullopt : ExposureOfDevices(hold, slot.node))
      return exposure;
    if (ShieldSize(hold, slot).empty()) continue;
    for (const Entry& entry : At(slot.node) | std::views::values) {
      if (entry.IsOf(key, slot.id) && !entry.refusal.empty())
        return {{"ShieldRefused", entry.refusal}};
    }
    if (!IsGuarded(hold, slot) && !(stays_ready && hold.IsStored(slot))) exposed.push_back(&slot);
  }
  if (std::ssize(exposed) <= hold.CountSpare()) return std::nullopt;
  return {
      {"Shielding", fmt::format("the shields of {} slot(s) have yet to start, the first on node {}",
                                exposed.size(), exposed[0]->node)}};
}

api::Resources ShieldSize(const Hold& hold, const Hold::Slot& slot) {
  api::Resources idle = api::ShieldablePartOf(slot.size);
  for (const Resident* it : hold.RoomOf(slot).pods) idle = idle.Without(it->pod->spec->requests);
  return idle.Without(hold.LentOf(slot));
}

}  // namespace berth::scheduler
