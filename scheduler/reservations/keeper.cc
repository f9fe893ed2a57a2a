#include "scheduler/reservations/keeper.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "api/time.h"
#include "scheduler/ledger/what_if.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// Room that preemption is clearing for a pod can't be newly held, but drives no slot away.
constexpr int64_t kAboveAllPods = std::numeric_limits<int64_t>::max();
constexpr int64_t kBelowAllPods = std::numeric_limits<int64_t>::min();

// Slots pass through the plugins as pods of their size.
api::Pod StandIn(const api::Resources& size, api::Placement placement, int64_t priority) {
  api::Pod pod{.spec = PodOfSize(size)};
  pod.spec.priority = priority;
  pod.spec.may_preempt = false;
  pod.meta.annotations.emplace(api::kClaimPolicyKey, "Never");
  pod.spec.placement = std::move(placement);
  return pod;
}

// Copies, so that the hold can be changed on the way.
std::vector<Hold::Slot> UnspentSlots(const Hold& hold) {
  std::vector<Hold::Slot> slots;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (!hold.IsSpent(slot)) slots.push_back(slot);
  }
  return slots;
}

// Idle slots go first, the newest before the others. A promised one is about to be spent.
void DropSurplus(Hold& hold) {
  if (std::ssize(hold.slots()) <= hold.spec().count) return;
  std::vector<Hold::Slot> slots = UnspentSlots(hold);
  std::ranges::reverse(slots);
  std::ranges::stable_partition(slots, [&](const Hold::Slot& slot) { return hold.IsIdle(slot); });
  for (const Hold::Slot& slot : slots) {
    if (std::ssize(hold.slots()) > hold.spec().count && slot.pod_uid.empty()) hold.Drop(slot.id);
  }
}

Hold::Problem Shortfall(const Hold& hold, const Refusal& refusal, const NodeTable& nodes) {
  const std::string& pin = hold.spec().placement.node_name;
  const bool pinned = !pin.empty();
  return {std::string(pinned && hold.was_ever_placed() ? Hold::kWaitingForNode : "Unschedulable"),
          fmt::format("{} of {} slots fit nowhere: {}",
                      hold.spec().count - std::ssize(hold.slots()), hold.spec().count,
                      pinned && !nodes.Find(pin) ? "there is no node " + pin : refusal.rejections)};
}

}  // namespace

void Keeper::Set(ReservationPtr reservation) {
  const api::ObjectMeta& meta = reservation->meta;
  const auto [entry, is_new] =
      cluster_.holds[meta.ns].try_emplace(meta.uid, cluster_.ledger, cluster_.changes);
  Hold& hold = entry->second;
  if (!is_new) Forget(hold);
  if (hold.Observe(reservation)) {
    for (const Hold::Slot& slot : hold.slots() | std::views::values)
      suspect_nodes_.insert(slot.node);
  }
  if (const auto expiry = reservation->Expiry(); expiry && !hold.HasEnded()) {
    expiries_.emplace(*expiry, IdOf(meta));
  }
  to_review_.insert(IdOf(meta));
}

void Keeper::Remove(const api::ObjectMeta& reservation) {
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr) return;
  hold->End(Hold::Phase::kFailed, {});
  Forget(*hold);
  Cluster::HoldsByUid& in_namespace = cluster_.holds.at(reservation.ns);
  in_namespace.erase(reservation.uid);
  if (in_namespace.empty()) cluster_.holds.erase(reservation.ns);
}

void Keeper::Forget(const Hold& hold) {
  const HoldId id = IdOf(hold.meta());
  to_review_.erase(id);
  wanting_.erase(id);
  if (const auto expiry = hold.reservation().Expiry()) expiries_.erase({*expiry, id});
}

void Keeper::SetProfile(ProfilePtr profile) {
  profile_ = std::move(profile);
  for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) Suspect(node);
  for (const HoldId& id : wanting_ | std::views::keys) to_review_.insert(id);
}

void Keeper::OnChange(const Change& change) {
  if (change.IsOfANode()) Suspect(change.node);
  if (!change.IsOfANode() && change.kind != Change::Kind::kRoomFreed) return;
  for (const auto& [id, amounts] : wanting_) {
    if (change.IsOfANode() || cluster_.ledger.HasRoom(change.node, amounts)) to_review_.insert(id);
  }
}

void Keeper::OnClaimChanged(const SlotKey& slot) {
  if (const Hold* hold = FindHold(cluster_, slot.ns, slot.reservation_uid)) {
    to_review_.insert(IdOf(hold->meta()));
  }
  // Room that a pod gives back may be on a node that has been cordoned or overfilled meanwhile.
  suspect_nodes_.insert(slot.node);
}

void Keeper::OnNoLongerPending(const std::string& pod_uid) {
  if (const auto promise = inherited_promises_.extract(pod_uid)) OnClaimChanged(promise.mapped());
}

void Keeper::Suspect(NodeIndex node) {
  if (!cluster_.ledger.SlotsOn(node).empty()) suspect_nodes_.insert(cluster_.nodes().Name(node));
}

std::optional<Time> Keeper::NextDue() const {
  if (!to_review_.empty() || !suspect_nodes_.empty()) return Time();
  return expiries_.empty() ? std::nullopt : std::optional(expiries_.begin()->first);
}

void Keeper::Step(Time now, Decisions& decisions) {
  const auto review = [&](const HoldId& id) {
    Hold& hold = *FindHold(cluster_, id.ns, id.uid);
    Review(hold, now);
    decisions.emplace_back(StoreReservation{hold.meta().Key()});
  };
  // Room is freed before any is given out.
  if (!expiries_.empty() && expiries_.begin()->first <= now) {
    review(expiries_.extract(expiries_.begin()).value().second);
  } else if (!suspect_nodes_.empty()) {
    Verify(suspect_nodes_.extract(suspect_nodes_.begin()).value());
  } else if (!to_review_.empty()) {
    review(to_review_.extract(to_review_.begin()).value());
  }
}

std::optional<api::Reservation::Status> Keeper::StartStatusWrite(const api::ObjectMeta& reservation,
                                                                 Time now) {
  // A review ends in a StoreReservation of its own, and until then the status would mislead.
  Hold* hold = FindHold(cluster_, reservation.ns, reservation.uid);
  if (hold == nullptr || to_review_.contains(IdOf(reservation))) return std::nullopt;
  return hold->StartWrite(now);
}

// Drops the slots that can't stay on the node, the newest Reservation's first.
void Keeper::Verify(const std::string& node) {
  const std::optional<NodeIndex> row = cluster_.nodes().FindRow(node);
  if (!row) return;
  std::vector<std::pair<Hold*, SlotKey>> slots;
  for (const SlotKey* key : cluster_.ledger.SlotsOn(*row)) {
    Hold* hold = FindHold(cluster_, key->ns, key->reservation_uid);
    if (hold != nullptr && hold->Find(*key) != nullptr) slots.emplace_back(hold, *key);
  }
  std::ranges::sort(slots, std::greater(),
                    [](const auto& it) { return std::pair(IdOf(it.first->meta()), it.second.id); });
  // Spent slots must stop counting before any other is judged.
  for (const auto& [hold, key] : slots) SettleClaim(*hold, *hold->Find(key));

  for (const auto& [hold, key] : slots) {
    const Hold::Slot& slot = *hold->Find(key);
    const bool taken = hold->IsSpent(slot) || (!hold->IsPool() && !hold->RoomOf(slot).pods.empty());
    if (taken || FitsInPlace(*hold, slot, slot.size)) continue;
    hold->Drop(key.id);
    to_review_.insert(IdOf(hold->meta()));
  }
}

void Keeper::Review(Hold& hold, Time now) {
  wanting_.erase(IdOf(hold.meta()));
  if (hold.HasEnded()) return;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) SettleClaim(hold, slot);
  if (EndIfOver(hold, now)) return;
  if (!hold.reservation().errors.empty()) {
    hold.SetProblem({{"InvalidSpec", api::ToString(hold.reservation().errors)}});
    return;
  }
  DropSurplus(hold);
  const std::optional<Hold::Problem> too_small = Grow(hold);
  const std::optional<Hold::Problem> too_few = Fill(hold);
  hold.SetProblem(too_few ? too_few : too_small);
  if (too_small) {
    wanting_[IdOf(hold.meta())] = {};
  } else if (too_few) {
    wanting_[IdOf(hold.meta())] = cluster_.ledger.Measure(PodOfSize(hold.spec().size));
  }
}

// Spends a Once slot whose pod is bound, and judges a promise that an earlier leader made.
void Keeper::SettleClaim(Hold& hold, const Hold::Slot& slot) {
  if (hold.IsPool() || hold.IsSpent(slot)) return;
  const std::vector<const Resident*>& pods = hold.RoomOf(slot).pods;
  const auto bound =
      std::ranges::find_if(pods, [](const Resident* it) { return !it->pod->node_name().empty(); });
  if (bound != pods.end()) {
    hold.Promise(slot.id, (*bound)->pod->meta);
    hold.Spend(slot.id);
    return;
  }
  if (slot.pod_uid.empty() || !pods.empty()) return;  // Open, or being bound.

  const Resident* resident = cluster_.ledger.FindPod(slot.pod_uid);
  if (is_pending_(slot.pod_uid)) {
    inherited_promises_[slot.pod_uid] = hold.KeyOf(slot);
  } else if (resident != nullptr && resident->pod->node_name() != slot.node) {
    hold.Reopen(slot.id);
    suspect_nodes_.insert(slot.node);
  } else {
    hold.Spend(slot.id);  // For all we know, the pod ran here.
  }
}

bool Keeper::EndIfOver(Hold& hold, Time now) {
  const std::optional<Time> expiry = hold.reservation().Expiry();
  const std::string& pin = hold.spec().placement.node_name;
  if (hold.spec().count > 0 && hold.spent() >= hold.spec().count) {
    hold.End(Hold::Phase::kClaimed, {"Claimed", "every slot has been claimed"});
  } else if (expiry && *expiry <= now) {
    hold.End(Hold::Phase::kExpired, {"Expired", "expired at " + api::FormatTime(*expiry)});
  } else if (!pin.empty() && hold.was_ever_placed() && !cluster_.nodes().Find(pin)) {
    hold.End(Hold::Phase::kFailed, {"NodeGone", fmt::format("its node {} was deleted", pin)});
  }
  return hold.HasEnded();
}

// Brings each slot to the spec's size: where it is, or else on another node if it is idle.
std::optional<Hold::Problem> Keeper::Grow(Hold& hold) {
  const api::Resources& size = hold.spec().size;
  size_t stuck = 0;
  bool may_move = true;  // Until one finds no node, as then none will.
  for (const Hold::Slot& slot : UnspentSlots(hold)) {
    if (slot.size == size || !slot.pod_uid.empty()) continue;
    if (slot.size.Contains(size) || FitsInPlace(hold, slot, size)) {
      hold.Resize(slot.id);
      continue;
    }
    if (may_move && hold.IsIdle(slot)) {
      const auto choice = FindNode(hold);
      may_move = choice.has_value();
      if (choice) {
        hold.Drop(slot.id);
        hold.Place(cluster_.nodes().Name(choice->node));
        continue;
      }
    }
    ++stuck;
  }
  if (stuck == 0) return std::nullopt;
  return {{"GrowthDoesNotFit",
           fmt::format("no room for {} slot(s) to grow to {}; they keep what they hold", stuck,
                       size.ToString())}};
}

std::optional<Hold::Problem> Keeper::Fill(Hold& hold) {
  while (std::ssize(hold.slots()) < hold.spec().count) {
    const auto choice = FindNode(hold);
    if (!choice) return Shortfall(hold, choice.error(), cluster_.nodes());
    hold.Place(cluster_.nodes().Name(choice->node));
  }
  return std::nullopt;
}

bool Keeper::FitsInPlace(const Hold& hold, const Hold::Slot& slot, const api::Resources& size) {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(slot.node);
  if (!node) return false;

  // A slot with pods in it stays with them, whatever happens to the node's labels and taints.
  const std::vector<const Resident*>& pods = hold.RoomOf(slot).pods;
  api::Resources idle = size;
  for (const Resident* resident : pods) idle = idle.Without(SizeOf(resident->pod->spec));
  const api::Placement anywhere{.tolerations = {api::Toleration()}};
  const api::Pod pod =
      StandIn(idle, pods.empty() ? hold.spec().placement : anywhere, kAboveAllPods);
  Amounts amounts = cluster_.ledger.Measure(pod.spec);
  if (!pods.empty()) amounts.Add(resource::kPods, -1);

  WhatIf what_if(cluster_.ledger);
  what_if.Release(hold.KeyOf(slot));
  Cycle cycle(cluster_, *profile_, pod, amounts);
  return !cycle.PreFilter() && cycle.Fits(*node);
}

tl::expected<Choice, Refusal> Keeper::FindNode(const Hold& hold) {
  const api::Pod pod = StandIn(hold.spec().size, hold.spec().placement, kBelowAllPods);
  const Amounts amounts = cluster_.ledger.Measure(pod.spec);
  return Cycle(cluster_, *profile_, pod, amounts).Run(random_);
}

}  // namespace berth::scheduler
