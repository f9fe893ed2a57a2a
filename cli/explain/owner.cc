#include "cli/explain/owner.h"

#include <algorithm>

#include "base/text.h"
#include "cli/explain/holds.h"
#include "cli/explain/phrases.h"
#include "cli/output/words.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::cli {
namespace {

struct FreeSlot {
  const api::Reservation* reservation = nullptr;
  std::string node;
  api::Resources excess;                            // Of the pod over the slot's idle room.
  const scheduler::Obstacles* obstacles = nullptr;  // Null if none is known.
  bool is_undersized = false;
};

// Why an owner is not in a slot, and what to do about it.
struct Hindrance {
  std::string cause;
  std::vector<std::string> advice;
};

const scheduler::Obstacles* ObstaclesAt(const Claimant& claimant, const std::string& node) {
  if (claimant.under_berth == nullptr) return nullptr;
  const auto& rejected = claimant.under_berth->rejected;
  const auto found = std::ranges::find(rejected, node, &scheduler::Obstacles::node);
  return found != rejected.end() ? &*found : nullptr;
}

// The one that the pod is closest to fitting.
std::optional<FreeSlot> BestFreeSlot(const std::vector<const api::Reservation*>& owned,
                                     const Claimant& claimant) {
  const api::Resources wanted = scheduler::SizeOf(*claimant.pod.spec);
  std::vector<FreeSlot> slots;
  for (const api::Reservation* reservation : owned) {
    const api::Reservation::Status& status = reservation->status;
    for (size_t i = 0; i < status.slots.size() && !api::IsFinal(status.phase); ++i) {
      const api::Reservation::Slot& slot = status.slots[i];
      const api::Resources idle = slot.size.Without(status.usage[i].claimed);
      const bool is_full = std::ranges::any_of(
          slot.size, [&](const auto& it) { return wanted[it.first] > 0 && idle[it.first] == 0; });
      if (slot.gathering || !slot.pod_uid.empty() || is_full) continue;
      slots.push_back({reservation, slot.node, wanted.Without(idle),
                       ObstaclesAt(claimant, slot.node), slot.size != status.size});
    }
  }
  if (slots.empty()) return std::nullopt;
  return std::ranges::min(slots, {}, [](const FreeSlot& it) {
    return std::pair(it.obstacles != nullptr ? 1 + it.obstacles->Distance() : 0,
                     !it.excess.empty());
  });
}

bool OutgrowsEveryNode(const Claimant& claimant) {
  const auto is_too_small = [](const scheduler::Obstacles& node) {
    return std::ranges::any_of(node.shortages,
                               [](const auto& it) { return it.wanted > it.usage.total; });
  };
  return claimant.under_berth != nullptr &&
         std::ranges::all_of(claimant.under_berth->rejected, is_too_small);
}

// Nothing if no edit of the Reservation would give the pod its room.
std::optional<std::string> HowToEnlarge(const FreeSlot& slot, const Claimant& claimant) {
  const api::Reservation& it = *slot.reservation;
  if (slot.excess.empty() || it.spec.replaces || OutgrowsEveryNode(claimant)) return std::nullopt;
  const api::Resources size = SlotSizeOf(it);
  const api::Resources wanted = scheduler::SizeOf(*claimant.pod.spec);
  if (size.Contains(wanted) && slot.is_undersized) {
    return fmt::format("End a pod on {}, or add a node: the slot lacks part of its room.",
                       slot.node);
  }
  if (size.Contains(wanted)) {
    return fmt::format("Raise the count of Reservation {}, whose slots are partly in use.",
                       it.meta.name);
  }
  return fmt::format(
      "Raise the resources of Reservation {} to {}: Berth then holds that much once a node has the "
      "room.",
      it.meta.name, ShowSize(Max(size, wanted)));
}

std::string HowToMove(const api::Reservation& it) {
  if (it.spec.replaces) {
    return fmt::format("If the pod can't go back there, free the room: kubectl delete rsv/{}",
                       it.meta.name);
  }
  return fmt::format(
      "Make Reservation {} again with berth reserve --for, so that its slots go where the pod can.",
      it.meta.name);
}

// By what the plugins say of the slot's node.
Hindrance MisfitOnNode(const FreeSlot& slot, const Claimant& claimant) {
  Hindrance found;
  std::vector<std::string> causes;
  api::Resources lack;
  for (const scheduler::Shortage& it : slot.obstacles->shortages) {
    lack.Set(it.resource, it.wanted - it.usage.free);
  }
  if (!lack.empty()) {
    causes.push_back(
        fmt::format("asks for {} more than the slot and the node have free", ShowSize(lack)));
    if (auto advice = HowToEnlarge(slot, claimant)) found.advice.push_back(std::move(*advice));
  }
  if (const std::string barriers = DescribeBarriers(*slot.obstacles); !barriers.empty()) {
    causes.push_back("can't go to that node: " + barriers);
    if (!slot.obstacles->cordoned) found.advice.push_back(HowToMove(*slot.reservation));
  }
  found.cause = Join(causes, ", and ");
  return found;
}

// By the pod's condition, which doesn't say which reason is which node's.
Hindrance MisfitByStatus(const FreeSlot& slot, const Claimant& claimant) {
  const auto& condition = claimant.pod.not_scheduled;
  if (!condition || !ListsNodes(condition->message)) return {};
  if (!slot.excess.empty() && condition->message.find("Insufficient ") != std::string::npos) {
    Hindrance found{fmt::format("asks for {} more than the slot has", ShowSize(slot.excess))};
    if (auto advice = HowToEnlarge(slot, claimant)) found.advice.push_back(std::move(*advice));
    found.advice.push_back(fmt::format("Lower the pod's requests by {}.", ShowSize(slot.excess)));
    return found;
  }
  if (!claimant.is_berths) return {};
  return {"can't go to that node, for a reason other than its size",
          {HowToMove(*slot.reservation)}};
}

Hindrance Misfit(const FreeSlot& slot, const Claimant& claimant) {
  if (claimant.under_berth == nullptr) return MisfitByStatus(slot, claimant);
  return slot.obstacles != nullptr ? MisfitOnNode(slot, claimant) : Hindrance();
}

// What keeps the pod out of every slot, however well it fits.
Hindrance Ineligibility(const Claimant& claimant, const Snapshot& visible) {
  const api::Pod& pod = claimant.pod;
  const api::OwnerReference workload = visible.WorkloadOf(pod.meta);
  // A Job's template can't be edited, and no pod's schedulerName can.
  const std::string where =
      !pod.meta.controller
          ? "and create the pod again"
          : fmt::format("in the pod template of {} {}{}", workload.kind, workload.name,
                        workload.kind == "Job" ? ", and create that again" : "");
  if (!claimant.is_berths) {
    return {fmt::format("can't claim a slot: its scheduler is {}, and only Berth's pods can",
                        pod.spec->scheduler_name),
            {fmt::format("Set schedulerName: berth {}.", where)}};
  }
  if (api::ClaimPolicyOf(pod.meta.annotations) == api::ClaimPolicy::kNever) {
    return {"declines every slot, with berth.dev/claim: Never",
            {"Drop the annotation berth.dev/claim."}};
  }
  return {};
}

void AdviseMoreSlots(Explanation& it, const std::vector<const api::Reservation*>& owned) {
  for (const api::Reservation* reservation : owned) {
    if (reservation->spec.replaces || IsForAGang(*reservation) ||
        reservation->status.phase != api::Reservation::Phase::kHeld)
      continue;
    it.notes.push_back(fmt::format("Every slot of {} is taken.", reservation->meta.name));
    it.advice.push_back(
        fmt::format("Raise the count of Reservation {}: Berth then holds another slot once a node "
                    "has the room.",
                    reservation->meta.name));
  }
}

}  // namespace

void ExplainAsOwner(Explanation& it, const Claimant& claimant, const Snapshot& visible, Time now) {
  const auto owned = ReservationsOwnedBy({claimant.pod.meta}, visible);
  for (const api::Reservation* reservation : owned)
    it.reservations.push_back(reservation->meta.name);
  for (const api::Reservation* reservation : owned | std::views::take(kReservationsShown)) {
    it.notes.push_back("It owns " + DescribeOwned(*reservation, now));
  }
  if (owned.empty() || api::IsFinal(owned[0]->status.phase)) return;

  const bool is_stuck = it.verdict == "Unschedulable";
  const std::optional<FreeSlot> slot = BestFreeSlot(owned, claimant);
  Hindrance first = Ineligibility(claimant, visible);
  const Hindrance misfit = slot ? Misfit(*slot, claimant) : Hindrance();
  if (first.cause.empty()) {
    first = misfit;
  } else if (!claimant.is_berths && !misfit.cause.empty()) {
    it.notes.push_back(fmt::format("Berth would also find that it {}.", misfit.cause));
  }
  if (first.cause.empty()) {
    if (!slot && is_stuck) AdviseMoreSlots(it, owned);
    return;
  }

  const std::string predicate =
      slot ? fmt::format("owns a free slot of Reservation {} on {}, but {}.",
                         slot->reservation->meta.name, slot->node, first.cause)
           : first.cause + ".";
  if (slot && is_stuck) {
    const std::string subject = fmt::format("Pod {} ", it.meta.Key());
    it.notes.insert(it.notes.begin(), "It " + it.summary.substr(subject.size()));
    it.summary = subject + predicate;
    it.advice = std::move(first.advice);
  } else {
    it.notes.push_back(fmt::format("It {} {}", predicate, Join(first.advice, " ")));
  }
}

}  // namespace berth::cli
