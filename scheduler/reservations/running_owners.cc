#include "scheduler/reservations/running_owners.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "scheduler/reservations/allowance.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

class Intake {
 public:
  Intake(Cluster& cluster, const Profile& profile, Hold& hold)
      : cluster_(cluster), profile_(profile), hold_(hold) {}

  void RestoreSlots() {
    if (!LacksASlot()) return;
    for (const SlotKey& key : cluster_.ledger.RoomsOf(hold_.meta().uid)) {
      if (!LacksASlot()) return;
      if (hold_.slots().contains(key.id) || !CouldHaveBeenItsSlot(key)) continue;
      api::Resources taken;
      std::vector<PodPtr> pods;
      bool has_an_owner = false;
      for (const Resident* it : cluster_.ledger.FindRoom(key)->pods) {
        taken += SizeOf(*pods.emplace_back(it->pod)->spec);
        has_an_owner |= IsARunningOwner(*it->pod);
      }
      if (!has_an_owner) continue;
      if (FitsAround(key.node, taken) && MayAdd(pods)) {
        hold_.Place(key.node, false, key.id);
      } else {
        hold_.may_have_strays = true;
      }
    }
  }

  void ForgetDeparted() {
    for (const Hold::Slot& slot : hold_.slots() | std::views::values) {
      for (const std::string& uid : std::vector(slot.adopted)) {
        if (cluster_.ledger.FindPod(uid) == nullptr) hold_.Disown(slot.id, uid);
      }
    }
  }

  void AdoptStrays() {
    const auto has_idle_room = [&](const Hold::Slot& it) {
      return !hold_.RoomOf(it).Idle().empty();
    };
    if (!LacksASlot() && std::ranges::none_of(hold_.slots() | std::views::values, has_idle_room))
      return;
    hold_.may_have_strays = false;
    std::map<std::string, std::vector<PodPtr>> by_node;
    for (const PodPtr& pod : Strays()) by_node[pod->node_name].push_back(pod);
    for (auto& [node, strays] : by_node) {
      while (!strays.empty()) AdoptFirstOf(strays);
    }
  }

 private:
  bool LacksASlot() const { return std::ssize(hold_.slots()) < hold_.spec().count; }

  // Whoever makes a pod can write any claim on it.
  bool CouldHaveBeenItsSlot(const SlotKey& key) const {
    const std::optional<NodeIndex> node = cluster_.nodes().Find(key.node);
    return key.ns == hold_.meta().ns && key.id >= 0 && key.id <= INT32_MAX && node &&
           hold_.spec().placement.Selects(cluster_.nodes().At(*node)->meta);
  }

  bool IsARunningOwner(const api::Pod& pod) const {
    return !pod.node_name.empty() && !pod.meta.deleted && WouldClaim(cluster_, hold_, pod) &&
           !hold_.IsLauncher(pod) && !IsDueToLeaveSooner(pod);
  }

  // A slot would keep its room for longer than the pod was given, or than a booking counts on.
  bool IsDueToLeaveSooner(const api::Pod& pod) const {
    const Resident& resident = *cluster_.ledger.FindPod(pod.meta.uid);
    const Calendar& calendar = CalendarOf(cluster_);
    const auto may_preempt_it = [&](const Page::Booking& booking) {
      const Terms& terms = booking.hold->terms;
      return terms.may_preempt && pod.spec->priority < terms.priority &&
             booking.window.from < hold_.ends_at().value_or(kNever);
    };
    if (std::ranges::any_of(calendar.PageOf(resident.node).bookings | std::views::values,
                            may_preempt_it))
      return true;
    const Transient* it = calendar.Find(resident);
    if (it == nullptr) return false;
    const std::optional<Time> end = calendar.PageOf(resident.node).bookings.empty()
                                        ? it->EnforcedEnd()
                                        : it->KnownEnd(cluster_.catalog);
    return it->stay.IsBorrowed() || end.value_or(kNever) < hold_.ends_at().value_or(kNever);
  }

  // Running owners that no slot holds room for, the oldest first.
  std::vector<PodPtr> Strays() const {
    std::vector<PodPtr> strays;
    for (const Roster::Entry& it : cluster_.roster.In(hold_.meta().ns)) {
      const Resident* resident = cluster_.ledger.FindPod(it.pod->meta.uid);
      if (resident == nullptr) continue;
      const Room* room = resident->slot ? cluster_.ledger.FindRoom(*resident->slot) : nullptr;
      const bool has_a_slot = room != nullptr && !(room->held.empty() && room->goal.empty());
      if (!has_a_slot && IsARunningOwner(*it.pod)) strays.push_back(it.pod);
    }
    std::ranges::sort(strays, {},
                      [](const PodPtr& it) { return std::tie(it->meta.created, it->meta.name); });
    return strays;
  }

  // They are on one node. Takes out the first, and those that come to share a new slot with it.
  void AdoptFirstOf(std::vector<PodPtr>& strays) {
    const PodPtr first = strays.front();
    std::vector<PodPtr> group;
    api::Resources taken;
    for (const PodPtr& it : strays) {
      api::Resources with_it = taken;
      with_it += SizeOf(*it->spec);
      if (it != first && !SlotHas(with_it, taken)) continue;
      group.push_back(it);
      taken = std::move(with_it);
    }
    std::optional<int64_t> slot = SharedSlotFor(*first);
    if (slot) group = {first};
    if (!slot) slot = EmptySlotAround(group, taken);
    for (const PodPtr& it : group) {
      if (slot) hold_.Adopt(*slot, it->meta.uid);
      std::erase(strays, it);
    }
    hold_.may_have_strays |= !slot;
  }

  // Whether one slot has room for all that it holds of `total`, which is more than `before`.
  bool SlotHas(const api::Resources& total, const api::Resources& before) const {
    const api::Resources& size = hold_.spec().size;
    return size.Without(total) != size.Without(before) &&
           std::ranges::all_of(size, [&](const auto& it) { return total[it.first] <= it.second; });
  }

  std::vector<const Hold::Slot*> SlotsOn(const std::string& node) const {
    std::vector<const Hold::Slot*> slots;
    for (const SlotKey* key : cluster_.ledger.SlotsOn(*cluster_.nodes().FindRow(node))) {
      const Hold::Slot* slot = hold_.Find(*key);
      if (slot != nullptr && !slot->gathering) slots.push_back(slot);
    }
    std::ranges::sort(slots, {}, &Hold::Slot::id);
    return slots;
  }

  std::optional<int64_t> SharedSlotFor(const api::Pod& pod) const {
    for (const Hold::Slot* slot : SlotsOn(pod.node_name)) {
      if (!hold_.IsIdle(*slot) &&
          HasIdleRoomFor(*slot, cluster_.ledger.FindPod(pod.meta.uid)->amounts))
        return slot->id;
    }
    return std::nullopt;
  }

  // An idle slot is kept for a pod that is to come, as long as the Pool may have another.
  std::optional<int64_t> EmptySlotAround(const std::vector<PodPtr>& pods,
                                         const api::Resources& taken) {
    const std::string& node = pods.front()->node_name;
    const bool fits = FitsAround(node, taken);
    if (fits && LacksASlot() && MayAdd(pods)) return hold_.Place(node, false);
    for (const Hold::Slot* slot : SlotsOn(node)) {
      if (hold_.IsIdle(*slot)) return slot->id;
    }
    const Hold::Slot* spare = fits ? LeastUsefulIdleSlot() : nullptr;
    if (spare == nullptr || !MayGrow(*spare)) return std::nullopt;
    hold_.Drop(spare->id);
    return hold_.Place(node, false);
  }

  bool HasIdleRoomFor(const Hold::Slot& slot, const Amounts& wanted) const {
    const Room& room = hold_.RoomOf(slot);
    return !IsFull(cluster_.ledger, hold_.KeyOf(slot), room.held, wanted) &&
           std::ranges::all_of(wanted.Without(room.Idle()), [&](Amounts::Entry it) {
             return !resource::IsSized(it.id) || room.held[it.id] == 0;
           });
  }

  // Null if there is none.
  const Hold::Slot* LeastUsefulIdleSlot() const {
    const Hold::Slot* least = nullptr;
    for (const Hold::Slot& slot : hold_.slots() | std::views::values) {
      if (hold_.IsIdle(slot) && (least == nullptr || least->IsHeld() || !slot.IsHeld()))
        least = &slot;
    }
    return least;
  }

  // Whether a whole slot can be on the node, around pods that take this much.
  bool FitsAround(const std::string& name, const api::Resources& taken) const {
    const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
    if (!node || !IsWithinItsBounds(cluster_.nodes().At(*node)->meta)) return false;
    const api::Resources more = hold_.spec().size.Without(taken);
    Probe probe(cluster_, profile_, more, {.tolerations = {api::Toleration()}}, kBelowAllPods);
    probe.NeedNoPodPlace();
    return probe.Fits(*node);
  }

  // The rest of its placement is for pods that are to come.
  bool IsWithinItsBounds(const api::ObjectMeta& node) const {
    const api::Reservation::Spec& spec = hold_.spec();
    if (!spec.placement.node_name.empty() && spec.placement.node_name != node.name) return false;
    if (spec.pack_by.empty()) return true;
    const std::string* domain = api::Find(node.labels, spec.pack_by);
    return domain != nullptr &&
           std::ranges::all_of(hold_.slots() | std::views::values, [&](const Hold::Slot& it) {
             const api::Node* other = cluster_.nodes().At(hold_.RoomOf(it).node);
             return other == nullptr || api::Get(other->meta.labels, spec.pack_by) == *domain;
           });
  }

  bool MayAdd(const std::vector<PodPtr>& pods) {
    return allowance().Take(WithOnePod(hold_.spec().size), pods);
  }
  bool MayGrow(const Hold::Slot& slot) {
    return allowance().Take(hold_.spec().size.Without(slot.size));
  }
  Allowance& allowance() {
    if (!allowance_) allowance_.emplace(cluster_, hold_, QuotaUse(cluster_, hold_.meta().ns));
    return *allowance_;
  }

  Cluster& cluster_;
  const Profile& profile_;
  Hold& hold_;
  std::optional<Allowance> allowance_;
};

}  // namespace

void TakeInRunningOwners(Cluster& cluster, const Profile& profile, Hold& hold) {
  if (!hold.IsPool()) return;
  Intake intake(cluster, profile, hold);
  intake.ForgetDeparted();
  if (!hold.MayPlace()) return;
  hold.may_have_strays &= hold.spec().adopt;
  intake.RestoreSlots();
  if (hold.spec().adopt && hold.may_have_strays) intake.AdoptStrays();
}

}  // namespace berth::scheduler
