#include "scheduler/reservations/rehearsal.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

// In the order in which owners take them.
std::vector<const Hold::Slot*> IdleSlotsOf(const Cluster& cluster, const Hold& hold) {
  std::vector<const Hold::Slot*> slots;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (!hold.IsSpent(slot) && hold.HasRoom(slot) && hold.IsIdle(slot) &&
        cluster.nodes().Find(slot.node))
      slots.push_back(&slot);
  }
  std::ranges::stable_sort(slots, {}, [&](const Hold::Slot* it) {
    return std::pair(it->gathering, it->size != hold.spec().size);
  });
  return slots;
}

bool MayShun(const api::Pod& pod, const api::Pod& other) {
  return std::ranges::any_of(pod.spec->affinity, [&](const api::AffinityTerm& it) {
    const bool may_see_it =
        it.namespace_selector || std::ranges::count(it.namespaces, other.meta.ns) != 0;
    return may_see_it && it.anti && it.IsRequired() && it.selector &&
           it.selector->Matches(other.meta.labels);
  });
}

// Only spares the work of supposing every hold's pods. Whether they do clash is the plugins' to
// say.
bool MayClash(const Likeness& a, const Likeness& b, bool are_volumes_scarce) {
  return MayShun(a.pod, b.pod) || MayShun(b.pod, a.pod) ||
         std::ranges::find_first_of(a.pod.spec->ports, b.pod.spec->ports,
                                    &api::HostPort::ClashesWith) != a.pod.spec->ports.end() ||
         (are_volumes_scarce && !b.claims.empty());
}

// In the order of AllHolds. A pod that heeds no others matters only to those that do.
std::vector<const Hold*> PossibleRivalsOf(const Cluster& cluster, const Likeness& own) {
  std::vector<const Hold*> holds;
  if (own.HeedsOtherPods()) {
    for (const Hold& it :
         AllHolds(cluster) | std::views::values | std::views::join | std::views::values)
      holds.push_back(&it);
  } else {
    for (const auto& [ns, uid] : cluster.State<ReservationState>().heeding_pods)
      holds.push_back(FindHold(cluster, ns, uid));
  }
  return holds;
}

bool DrawsOnExistingVolumes(const Likeness& like, const Catalog& catalog) {
  return std::ranges::any_of(like.claims, [&](const api::ClaimTemplate& it) {
    const auto its_class = catalog.Find<api::StorageClass>(
        it.wants_default_class ? api::DefaultStorageClassAmong(catalog.All<api::StorageClass>())
                               : it.claim.terms.storage_class);
    return !its_class || its_class->provisioner.empty();
  });
}

}  // namespace

Rehearsal::Rehearsal(Cluster& cluster, const Profile& profile, const Hold& hold,
                     const std::set<int64_t>& leaving)
    : cluster_(cluster), profile_(profile), hold_(hold), pods_(cluster, profile, hold) {
  SeatRivals(/*lesser=*/false);
  std::vector<const Hold::Slot*> slots = IdleSlotsOf(cluster, hold);
  std::erase_if(slots, [&](const Hold::Slot* it) { return leaving.contains(it->id); });
  SeatEach(std::move(slots));
}

void Rehearsal::SeatRivals(bool lesser) {
  const Likeness& own = *hold_.likeness();
  const bool are_volumes_scarce = DrawsOnExistingVolumes(own, cluster_.catalog);
  for (const Hold* rival : PossibleRivalsOf(cluster_, own)) {
    const Hold& other = *rival;
    if (other.likeness() == nullptr || &other == &hold_) continue;
    // The pods of a group may also seek each other.
    const bool matters =
        AreInOneGroup(other, hold_)
            ? !lesser && (own.HeedsOtherPods() || other.likeness()->HeedsOtherPods())
            : MayClash(own, *other.likeness(), are_volumes_scarce) &&
                  (HoldRank::Of(other) > HoldRank::Of(hold_)) == lesser;
    if (!matters) continue;
    SupposedPods& theirs = rivals_.emplace_back(cluster_, ProfileFor(other, profile_), other);
    for (const Hold::Slot* slot : IdleSlotsOf(cluster_, other)) {
      if (!slot->unsuitable_since) theirs.Seat(theirs.Next(), other.KeyOf(*slot), slot->size);
    }
  }
}

void Rehearsal::SeatEach(std::vector<const Hold::Slot*> slots) {
  // While a slot is being replaced, there are more of them than pods to come.
  const bool do_pods_differ = hold_.likeness()->first_ordinal && !hold_.likeness()->claims.empty();
  int64_t pods_left = do_pods_differ ? std::ssize(IdleSlotsOf(cluster_, hold_)) - hold_.CountSpare()
                                     : std::ssize(slots);
  for (; pods_left > 0 && !slots.empty(); --pods_left) {
    api::Pod pod = pods_.Next();
    const Hold::Slot* slot = FirstThatSuits(pod, slots);
    if (slot == nullptr) {
      unseated_.push_back(std::move(pod));
      if (!do_pods_differ) return;
      continue;
    }
    seated_[slot->id] = pod.meta.name;
    pods_.Seat(std::move(pod), hold_.KeyOf(*slot), slot->size);
    std::erase(slots, slot);
  }
}

// Whether the slot has its room is another question, so the pod asks for none. A slot that gathers
// is judged once it has it, as what is in its way may be just what it waits for.
const Hold::Slot* Rehearsal::FirstThatSuits(const api::Pod& pod,
                                            const std::vector<const Hold::Slot*>& slots) {
  const auto node_of = [&](const Hold::Slot* it) { return hold_.RoomOf(*it).node; };
  Probe probe(cluster_, profile_, {}, PlacementOf(hold_), kAboveShields, &pod);
  probe.NeedNoPodPlace();
  const auto is_not_judged = [&](const Hold::Slot* it) {
    return it->gathering || hold_.IsAtAPeer(it->node);
  };
  if (is_not_judged(slots.front()) || probe.Fits(node_of(slots.front()))) return slots.front();

  std::set<NodeIndex> nodes;
  for (const Hold::Slot* it : slots) nodes.insert(node_of(it));
  const std::vector<NodeIndex> open = probe.Look(std::vector(nodes.begin(), nodes.end())).open;
  const auto found = std::ranges::find_if(slots, [&](const Hold::Slot* it) {
    return is_not_judged(it) || std::ranges::binary_search(open, node_of(it));
  });
  return found != slots.end() ? *found : nullptr;
}

const api::Pod& Rehearsal::FirstWithoutASlot() {
  return unseated_.empty() ? unseated_.emplace_back(pods_.Next()) : unseated_.front();
}

void Rehearsal::SeatIt(const SlotKey& new_slot) {
  pods_.Seat(FirstWithoutASlot(), new_slot, hold_.spec().size);
  unseated_.pop_front();
}

void JudgeByRehearsal(Cluster& cluster, const Profile& profile, Hold& hold, Time now) {
  if (!std::exchange(hold.needs_rehearsal, false) || !hold.spec().like || !hold.MayPlace()) return;
  std::map<int64_t, std::string> seated =
      Rehearsal(cluster, profile, hold, hold.departing).seated();
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (hold.IsSpent(slot) || slot.gathering || !slot.pod_uid.empty()) continue;
    hold.SetSuitable(
        slot.id, !hold.IsIdle(slot) || seated.contains(slot.id) || hold.departing.contains(slot.id),
        now);
  }
  if (!hold.likeness()->first_ordinal) seated.clear();
  hold.meant_for = std::move(seated);
}

}  // namespace berth::scheduler
