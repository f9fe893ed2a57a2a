#include "scheduler/reservations/shields/shielder.h"

#include <algorithm>
#include <ranges>

#include "api/autoscaling.h"
#include "api/offer_terms.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {
namespace {

using namespace std::chrono_literals;
using Role = api::ShieldPod::Role;

constexpr Duration kPauseAfterFailure = 2s;
constexpr Duration kWatchPatience = 30s;

// The stock scheduler learns of bound pods and of markers on different threads, so a marker
// outstays the pod that takes over from it. Only briefly, as the room counts twice meanwhile.
constexpr Duration kMarkerOverlap = 100ms;

bool IsBeingBound(const Resident* resident) { return resident->pod->node_name.empty(); }

bool IsSettled(const Resident* resident) {
  return !IsBeingBound(resident) && !resident->pod->meta.deleted;
}

// Whether the watch shows all that a CreateShieldPod asks for.
bool IsThere(const ShieldPodSet::Entry& entry) {
  return entry.seen && (entry.shield_pod.stands || entry.shield_pod.role == Role::kShield);
}

// A shield would hold up a drain, and beside the slot's pods it takes a place that the ledger
// doesn't count.
bool MayHaveAShield(const Cluster& cluster, const Hold& hold, const Hold::Slot& slot) {
  const Room& room = hold.RoomOf(slot);
  const Ledger& ledger = cluster.ledger;
  if (hold.departing.contains(slot.id)) return true;
  if (IsClosedTo(cluster.nodes().At(room.node), hold.spec().placement)) return false;
  if (room.pods.empty()) return room.held[resource::kPods] > 0;
  return ledger.Free(resource::kPods, room.node) >= std::ssize(ledger.SlotsOn(room.node));
}

// Autoscalers don't count markers, so what a slot has gathered needs a shield too.
api::Resources RoomToShield(const Ledger& ledger, const Hold& hold, const Hold::Slot& slot) {
  return slot.gathering
             ? api::ShieldablePartOf(RequestsOf(hold.RoomOf(slot).Idle(), ledger.resources()))
             : ShieldSize(hold, slot);
}

// An autoscaler that replaces the node goes by a shield's selector and affinity. But a kubelet
// refuses a pod that doesn't select it, as that of a slot which stays with its pods may not.
api::ShieldPod::Wants WantsOf(const api::ShieldPod& shield_pod, const Hold& hold,
                              const api::Node& node) {
  const api::Placement& placement = hold.spec().placement;
  if (shield_pod.role != Role::kShield || !placement.Selects(node.meta)) {
    return {{.tolerations = placement.tolerations}};
  }
  api::ShieldPod::Wants wants{placement};
  const std::string& key = hold.spec().pack_by;
  if (const std::string* domain = api::Find(node.meta.labels, key);
      domain != nullptr && key != api::kHostnameLabel) {
    wants.placement.Require(api::Requirement{.key = key, .values = {*domain}});
  }
  return wants;
}

// For the same room as `like`.
api::ShieldPod ShieldPodFor(Role role, api::ShieldPod like, api::Resources size) {
  like.role = role;
  like.size = std::move(size);
  like.meta.name = api::DerivedName(
      (role == Role::kMarker ? "marker-" : "shield-") +
          like.reservation.substr(like.reservation.find('/') + 1),
      fmt::format("{} {} {} {}", like.reservation, like.slot, like.node, like.size.ToString()));
  return like;
}

}  // namespace

void Shielder::Set(const api::ShieldPod& shield_pod) {
  Entry& entry = shield_pods_.by_place[shield_pod.place()][shield_pod.meta.name];
  const bool has_changed = !entry.seen || entry.shield_pod.stands != shield_pod.stands ||
                           entry.shield_pod.finished != shield_pod.finished ||
                           entry.shield_pod.meta.deleted != shield_pod.meta.deleted;
  entry.shield_pod = shield_pod;
  entry.seen = true;
  if (!has_changed) return;
  if (shield_pod.stands || shield_pod.role == Role::kShield) {
    entry.refusal.clear();
    entry.not_before.reset();
  }
  Touch(shield_pod);
}

void Shielder::Remove(const api::ShieldPod& shield_pod) {
  Entry* entry = Find(shield_pod);
  if (entry == nullptr || !entry->MayBeAheadOfWatch()) {
    Forget(shield_pod);
    return;
  }
  // A repeated write may have made it again, or may yet.
  *entry = {.shield_pod = shield_pod,
            .raising = entry->raising,
            .made = entry->made,
            .not_before = Time()};
  entry->shield_pod.meta = {.name = shield_pod.meta.name};
  entry->shield_pod.stands = entry->shield_pod.finished = false;
  Touch(shield_pod);
}

void Shielder::Forget(const api::ShieldPod& shield_pod) {
  shield_pods_.by_place[shield_pod.place()].erase(shield_pod.meta.name);
  if (shield_pods_.At(shield_pod.place()).empty()) shield_pods_.by_place.erase(shield_pod.place());
  Touch(shield_pod);
}

void Shielder::OnRaised(const api::ShieldPod& shield_pod, const Result<std::string>& uid,
                        Time now) {
  Entry* entry = Find(shield_pod);
  if (entry == nullptr) return;
  entry->raising = false;
  if (uid) entry->made = *uid;
  // The watch may show that an earlier try did land.
  entry->refusal = uid || IsThere(*entry) ? "" : uid.error().message;
  if (!entry->shield_pod.stands && !entry->shield_pod.finished) {
    entry->pause = std::clamp(2 * entry->pause, kPauseAfterFailure, kWatchPatience);
    entry->not_before = now + (uid ? kWatchPatience : entry->pause);
  }
  Touch(shield_pod);
}

void Shielder::OnMissing(const api::ShieldPod& shield_pod) {
  const Entry* entry = Find(shield_pod);
  if (entry != nullptr && entry->sought && !entry->seen) Forget(shield_pod);
}

Shielder::Entry* Shielder::Find(const api::ShieldPod& shield_pod) {
  ShieldPodSet::ByName* shield_pods = api::Find(shield_pods_.by_place, shield_pod.place());
  return shield_pods != nullptr ? api::Find(*shield_pods, shield_pod.meta.name) : nullptr;
}

void Shielder::Touch(const api::ShieldPod& shield_pod) {
  to_visit_.insert(shield_pod.place());
  if (shield_pod.role != Role::kPending) changed_at_.insert(shield_pod.node);
}

void Shielder::OnNodeChanged(NodeIndex node) {
  if (!shield_pods_.enabled) return;
  const std::string& name = cluster_.nodes().Name(node);
  if (HasHeldOrBookedRoom(cluster_, node) || shield_pods_.by_place.contains(name))
    to_visit_.insert(name);
}

// Nothing else tells when its Binding has landed.
void Shielder::OnGuestChanged(const Resident& pod) {
  if (CalendarOf(cluster_).Find(pod) != nullptr) OnNodeChanged(pod.node);
}

std::optional<Time> Shielder::NextDue() const {
  if (!to_visit_.empty()) return Time();
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

void Shielder::Step(Time now, Decisions& decisions) {
  const std::string place = to_visit_.empty() ? alarms_.extract(alarms_.begin()).value().second
                                              : to_visit_.extract(to_visit_.begin()).value();
  const bool has_changed = changed_at_.erase(place) != 0;
  Visit visit{place, now, decisions, shield_pods_.by_place[place]};
  if (const Demand* demand = api::Find(shield_pods_.demands, place)) {
    Show(visit, *demand);
  } else if (const auto node = cluster_.nodes().Find(place); shield_pods_.enabled && node) {
    ShieldNode(visit, *node, has_changed);
  }
  for (auto next = visit.shield_pods.begin(); next != visit.shield_pods.end();) {
    const auto entry = next++;
    if (!visit.kept.contains(entry->first) && Retire(visit, entry->second))
      visit.shield_pods.erase(entry);
  }
  if (visit.shield_pods.empty()) shield_pods_.by_place.erase(place);
  if (auto nodes = awaiting_.extract(place)) to_visit_.merge(nodes.mapped());
}

void Shielder::ShieldNode(Visit& visit, NodeIndex node, bool has_changed) {
  if (api::IsVirtualNode(cluster_.nodes().At(node)->meta)) return;
  const Page& page = CalendarOf(cluster_).PageOf(node);
  bool is_promised = !page.bookings.empty();
  for (const auto& [hold, key] : TenantsOf(cluster_, node)) {
    ShieldSlot(visit, *hold, *hold->Find(key));
    is_promised |= hold->booking().has_value();
    if (has_changed) visit.decisions.emplace_back(StoreReservation{hold->meta().Key()});
  }
  if (!page.bookings.empty()) ShieldBookings(visit, node);
  for (const Page::Booking& it : page.bookings | std::views::values) {
    if (has_changed && !it.hold->IsPromised())
      visit.decisions.emplace_back(StoreReservation{it.hold->meta().Key()});
  }

  // Here room passes from one hold's shield to another's, and must never be without.
  if (!is_promised || !visit.is_unrelieved) return;
  for (const auto& [name, entry] : visit.shield_pods) {
    if (entry.IsSeenByOthers()) visit.kept.insert(name);
  }
}

// One shield stands for the node's peak, so windows that don't overlap share it.
void Shielder::ShieldBookings(Visit& visit, NodeIndex node) {
  const Ledger& ledger = cluster_.ledger;
  const Calendar::Gap gap = CalendarOf(cluster_).GapOn(node);
  const Hold& any = *CalendarOf(cluster_).PageOf(node).bookings.begin()->second.hold;
  const bool has_a_place = gap.free[resource::kPods] + ledger.Free(resource::kPods, node) > 0;
  Cover(visit, node,
        {.hold = any,
         .shield = ShieldPodFor(
             Role::kShield,
             {.reservation = std::string(api::ShieldPod::kCalendar), .node = visit.place},
             api::ShieldablePartOf(RequestsOf(gap.free, ledger.resources()))),
         .whole = api::ShieldablePartOf(RequestsOf(gap.whole, ledger.resources())),
         .may_run = has_a_place && !IsClosedTo(cluster_.nodes().At(node), any.spec().placement)});
}

void Shielder::ShieldSlot(Visit& visit, const Hold& hold, const Hold::Slot& slot) {
  if (hold.IsSpent(slot) || api::ShieldablePartOf(slot.size).empty()) return;
  if (hold.giving_way.contains(slot.id)) return;  // A marker would outrank the pod.

  const Room& room = hold.RoomOf(slot);
  const api::Resources lent_for_now = hold.LentOf(slot, /*with_unsettled=*/false);
  api::Resources whole = api::ShieldablePartOf(slot.size).Without(lent_for_now);
  for (const Resident* it : room.pods | std::views::filter(IsSettled)) {
    whole = whole.Without(it->pod->spec->requests);
  }
  Cover(visit, room.node,
        {.hold = hold,
         .shield = ShieldPodFor(
             Role::kShield, {.reservation = hold.meta().Key(), .slot = slot.id, .node = slot.node},
             RoomToShield(cluster_.ledger, hold, slot)),
         .whole = std::move(whole),
         .may_run = MayHaveAShield(cluster_, hold, slot),
         .is_settled = slot.pod_uid.empty() && std::ranges::all_of(room.pods, IsSettled) &&
                       lent_for_now == hold.LentOf(slot)});
}

void Shielder::Cover(Visit& visit, NodeIndex node, const Ward& ward) {
  const api::ShieldPod& shield = ward.shield;
  const bool may_run = ward.may_run && !shield.size.empty();
  std::vector<std::string> wrong_shields;
  std::vector<std::string> markers;
  for (const auto& [name, entry] : visit.shield_pods) {
    if (!entry.IsOf(shield.reservation, shield.slot)) continue;
    if (entry.shield_pod.role == Role::kMarker) markers.push_back(name);
    if (entry.TakesRoom() && !(may_run && name == shield.meta.name)) wrong_shields.push_back(name);
  }

  // 1. The right shield is kept, or started once nothing is in its way.
  const Entry* right = api::Find(visit.shield_pods, shield.meta.name);
  const bool may_start =
      wrong_shields.empty() && ward.is_settled &&
      shield_pods_.LeavesRoom(node, cluster_.ledger.Measure(PodOfSize(shield.size)));
  // One that the watch has yet to show is asked for again, and that needs room too.
  const bool is_there = right != nullptr && right->MayExist() &&
                        (right->seen || right->raising || shield_pods_.LeavesRoom(node, {}));
  const bool is_wanted =
      may_run && (is_there || (may_start && !AwaitsPendingShields(visit, shield.reservation)));
  right = is_wanted ? &Keep(visit, ward.hold, shield) : nullptr;
  const bool shielded = right != nullptr && right->refusal.empty() && !right->IsGoing();

  // 2. A marker takes what neither it nor a pod that stays does. Any more, and the stock scheduler
  // would evict pods to make room that is there.
  const api::Resources bare = shielded ? ward.whole.Without(shield.size) : ward.whole;
  const Entry* marker =
      bare.empty() ? nullptr : &Keep(visit, ward.hold, ShieldPodFor(Role::kMarker, shield, bare));

  // 3. What stood before stays until it is relieved, but a refused marker must lock no owner out.
  const bool marked = marker == nullptr || marker->Stands();
  if (!marked || (shielded && !right->seen)) visit.kept.insert(markers.begin(), markers.end());
  if (!marked && marker->refusal.empty())
    visit.kept.insert(wrong_shields.begin(), wrong_shields.end());
  visit.is_unrelieved |= (!marked && marker->refusal.empty()) || (shielded && !right->seen);
}

// An autoscaler that saw a slot's shield and its pending one at once would buy another node.
bool Shielder::AwaitsPendingShields(const Visit& visit, const std::string& reservation) {
  const Demand* demand = api::Find(shield_pods_.demands, reservation);
  const int64_t asking = std::ranges::count_if(
      shield_pods_.At(reservation) | std::views::values,
      [](const Entry& it) { return it.MayExist() && !it.shield_pod.meta.deleted; });
  if (asking <= (demand != nullptr ? demand->count : 0)) return false;
  awaiting_[reservation].insert(visit.place);
  return true;
}

void Shielder::Show(Visit& visit, const Demand& demand) {
  api::ShieldPod pending = demand.first;
  for (pending.slot = 0; pending.slot < demand.count; ++pending.slot) {
    pending.meta.name = api::DerivedName("shield-" + demand.first.meta.name,
                                         fmt::format("{} {}", demand.identity, pending.slot));
    if (!TakeTurnToRaise(visit, Want(visit, pending))) continue;
    visit.decisions.emplace_back(
        CreateShieldPod{.shield_pod = pending, .wants = demand.wants, .why_pending = demand.why});
  }
}

const Shielder::Entry& Shielder::Keep(Visit& visit, const Hold& hold, api::ShieldPod shield_pod) {
  Entry& entry = Want(visit, shield_pod);
  if (!TakeTurnToRaise(visit, entry)) return entry;
  const api::Node& node = *cluster_.nodes().At(*cluster_.nodes().Find(shield_pod.node));
  CreateShieldPod raise{
      .wants = WantsOf(shield_pod, hold, node),
      .platform = {std::string(api::Get(node.meta.labels, "kubernetes.io/os")),
                   std::string(api::Get(node.meta.labels, "kubernetes.io/arch"))}};
  raise.shield_pod = std::move(shield_pod);
  visit.decisions.emplace_back(std::move(raise));
  return entry;
}

Shielder::Entry& Shielder::Want(Visit& visit, const api::ShieldPod& shield_pod) {
  visit.kept.insert(shield_pod.meta.name);
  Entry& entry =
      visit.shield_pods.try_emplace(shield_pod.meta.name, Entry{shield_pod}).first->second;
  entry.unwanted_since.reset();
  return entry;
}

// Returns whether the caller is to ask for the pod now.
bool Shielder::TakeTurnToRaise(Visit& visit, Entry& entry) {
  if (entry.shield_pod.finished) {
    // Its name stays taken meanwhile, which slows a kubelet that fails one shield after another.
    if (!entry.not_before) entry.not_before = visit.now + kPauseAfterFailure;
    if (HasCome(visit, *entry.not_before)) Drop(visit, entry);
    return false;
  }
  if (IsThere(entry) || entry.raising || entry.IsGoing() ||
      !HasCome(visit, entry.not_before.value_or(Time()))) {
    return false;
  }
  entry.raising = true;
  entry.sought = false;
  return true;
}

// Returns whether the entry can be forgotten, as there is no such pod.
bool Shielder::Retire(Visit& visit, Entry& entry) {
  if (!entry.seen) {
    if (entry.raising || (entry.made && !HasCome(visit, *entry.not_before))) return false;
    if (!entry.TakesRoom()) return true;
    Seek(visit, entry);
    return false;
  }
  if (!entry.unwanted_since) entry.unwanted_since = visit.now;
  if (entry.shield_pod.role != Role::kMarker ||
      HasCome(visit, *entry.unwanted_since + kMarkerOverlap)) {
    Drop(visit, entry);
  }
  return false;
}

// The watch may be stalled, or a relist may have missed the shield's whole life.
void Shielder::Seek(Visit& visit, Entry& entry) {
  entry.sought = true;
  entry.not_before = visit.now + kWatchPatience;
  alarms_.emplace(*entry.not_before, visit.place);
  visit.decisions.emplace_back(FindShieldPod{entry.shield_pod});
}

void Shielder::Drop(Visit& visit, Entry& entry) {
  // A delete that is cut short can leave a pod terminating, and only a shield has a kubelet to
  // finish it.
  if (entry.dropped || (entry.shield_pod.meta.deleted && entry.shield_pod.role == Role::kShield))
    return;
  entry.dropped = true;
  const std::optional<NodeIndex> node = cluster_.nodes().Find(entry.shield_pod.node);
  const bool is_urgent = node && (entry.shield_pod.role == Role::kMarker ||
                                  std::ranges::any_of(cluster_.ledger.PodsOn(*node), IsBeingBound));
  visit.decisions.emplace_back(DeleteShieldPod{entry.shield_pod.meta, !node, is_urgent});
}

// If it has not, the place is visited again then.
bool Shielder::HasCome(const Visit& visit, Time time) {
  if (time > visit.now) alarms_.emplace(time, visit.place);
  return time <= visit.now;
}

}  // namespace berth::scheduler
