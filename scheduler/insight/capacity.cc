#include "scheduler/insight/capacity.h"

#include <algorithm>

#include "api/shield_pod.h"
#include "scheduler/plugins/resource_limit.h"

namespace berth::scheduler {
namespace {

int64_t TotalOn(const Ledger& ledger, const Profile& profile, NodeIndex node, ResourceId id) {
  for (const Profile::Entry& plugin : profile.At(Point::kFilter)) {
    const auto* limit = dynamic_cast<const ResourceLimit*>(plugin.plugin.get());
    if (limit == nullptr) continue;
    if (const auto capacity = limit->CapacityOf(ledger.nodes(), node, id)) return *capacity;
  }
  return ledger.Allocatable(id)[node];
}

bool IsClaimable(const Hold& hold, const Hold::Slot& slot) {
  if (hold.IsSpent(slot) || slot.gathering || slot.unsuitable_since) return false;
  if (!hold.IsPool()) return hold.IsIdle(slot);
  const Room& room = hold.RoomOf(slot);
  return std::ranges::all_of(room.held, [&](Amounts::Entry held) {
    return !resource::IsSized(held.id) || room.claimed[held.id] < held.amount;
  });
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  for (const auto part :
       {&Usage::total, &Usage::used, &Usage::held, &Usage::free, &Usage::booked, &Usage::lent}) {
    this->*part += std::min(other.*part, std::numeric_limits<int64_t>::max() - this->*part);
  }
  return *this;
}

bool IsShieldPod(const Resident& resident) {
  return resident.pod->meta.labels.contains(api::ShieldPod::kShieldLabel);
}

std::string_view ReservationShownBy(const Resident& shield_pod) {
  return api::Get(shield_pod.pod->meta.annotations, "berth.dev/reservation");
}

std::optional<std::string> SizeName(const Ledger& ledger, ResourceId id) {
  if (id == resource::kEgressRequest) return std::string(api::kSlotEgress);
  if (id == resource::kIngressRequest) return std::string(api::kSlotIngress);
  return resource::IsAllocatable(id) ? std::optional(ledger.resources().Name(id)) : std::nullopt;
}

Usage UsageOf(const Cluster& cluster, const Profile& profile, NodeIndex node, ResourceId id) {
  const Ledger& ledger = cluster.ledger;
  const Calendar& calendar = CalendarOf(cluster);
  const int64_t total = TotalOn(ledger, profile, node, id);
  const int64_t taken = ledger.Used(id)[node];
  const int64_t idle = ledger.Idle(id)[node];
  Usage usage{.total = total, .used = taken - idle, .free = std::max<int64_t>(total - taken, 0)};
  usage.booked = std::max<int64_t>(std::min(calendar.GapOn(node).free[id], idle), 0);
  usage.held = std::max<int64_t>(idle - usage.booked, 0);
  for (const Resident* pod : ledger.PodsOn(node)) {
    if (!IsShieldPod(*pod)) continue;
    usage.used -= pod->amounts[id];
    (ReservationShownBy(*pod) == api::ShieldPod::kCalendar ? usage.booked : usage.held) +=
        pod->amounts[id];
  }
  for (const Transient& pod : calendar.PageOf(node).pods) {
    if (pod.stay.IsBorrowed()) usage.lent += pod.resident->amounts[id];
  }
  return usage;
}

UsageByResource UsageOf(const Cluster& cluster, const Profile& profile, NodeIndex node) {
  const Ledger& ledger = cluster.ledger;
  UsageByResource all;
  for (ResourceId id = 0; id < ledger.resources().size(); ++id) {
    const std::optional<std::string> name = SizeName(ledger, id);
    const Usage usage = UsageOf(cluster, profile, node, id);
    if (name && usage != Usage()) all[*name] = usage;
  }
  return all;
}

std::vector<FreeSlots> FreeSlotsFor(const Cluster& cluster, const std::string& placeholder) {
  const api::Reservation::Owner owner = api::Reservation::Placeholder{placeholder};
  std::vector<FreeSlots> found;
  for (const std::string& ns : AllHolds(cluster) | std::views::keys) {
    for (const Hold& hold : HoldsIn(cluster, ns)) {
      if (std::ranges::count(hold.spec().owners, owner) == 0) continue;
      std::map<std::string, int64_t> by_node;
      for (const Hold::Slot& slot : hold.slots() | std::views::values) {
        if (IsClaimable(hold, slot)) ++by_node[slot.node];
      }
      for (const auto& [node, count] : by_node) found.push_back({node, &hold, count});
    }
  }
  std::ranges::sort(found, {},
                    [](const FreeSlots& it) { return std::pair(it.node, it.hold->meta().Key()); });
  return found;
}

}  // namespace berth::scheduler
