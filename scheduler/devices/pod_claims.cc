#include "scheduler/devices/pod_claims.h"

#include <algorithm>

#include "base/text.h"
#include "scheduler/devices/grants.h"
#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler::devices {
namespace {

Result<ClaimPtr> ClaimFor(const api::Pod& pod, const api::PodClaim& entry, const ClaimBook& book) {
  if (entry.claim.empty())
    return Fail("waiting for a ResourceClaim to be made from the template {}",
                Quote(entry.from_template));
  ClaimPtr claim = book.FindClaim(pod.meta.ns, entry.claim);
  if (!claim) return Fail("could not find ResourceClaim {}", Quote(entry.claim));
  if (claim->meta.deleted) return Fail("ResourceClaim {} is being deleted", Quote(entry.claim));
  const bool is_the_pods = claim->meta.controller && claim->meta.controller->uid == pod.meta.uid;
  if (!entry.from_template.empty() && !is_the_pods)
    return Fail("ResourceClaim {} was not made for this pod", Quote(entry.claim));
  if (claim->reserved_for.size() >= api::kMaxConsumersPerClaim &&
      !IsReservedFor(*claim, pod.meta.uid))
    return Fail("ResourceClaim {} has as many pods as it can", Quote(entry.claim));
  if (claim->allocation && !claim->allocation->unsupported_field.empty())
    return Fail("Berth cannot evaluate {} of ResourceClaim {}; use another scheduler for this pod",
                claim->allocation->unsupported_field, Quote(entry.claim));
  return claim;
}

}  // namespace

Result<PodClaims> PodClaims::Of(const api::Pod& pod, const Cluster& cluster) {
  PodClaims claims(cluster);
  std::vector<const api::ResourceClaim*> to_allocate;
  for (const api::PodClaim& entry : pod.spec->resource_claims) {
    const Result<ClaimPtr> claim = ClaimFor(pod, entry, *claims.book_);
    if (!claim) return Fail(claim.error());
    if (std::ranges::count(claims.all_, *claim) != 0) continue;
    claims.all_.push_back(*claim);
    if (const api::DeviceAllocation* allocation = GrantsOf(cluster).AllocationOf(**claim)) {
      claims.allocated_.emplace_back(*claim, allocation);
    } else {
      claims.unallocated_.push_back(*claim);
      to_allocate.push_back(claim->get());
    }
  }
  if (to_allocate.empty()) return claims;
  Result<Allocator> allocator = Allocator::Prepare(claims.book_->inventory(), to_allocate);
  if (!allocator) return Fail(allocator.error());
  claims.allocator_ = std::move(*allocator);
  return claims;
}

ClaimPtr PodClaims::OutOfReachFrom(const api::ObjectMeta& node) const {
  for (const auto& [claim, allocation] : allocated_) {
    if (allocation->node_selector && !api::Matches(*allocation->node_selector, node)) return claim;
  }
  return nullptr;
}

// A borrower's device comes free only if no other pod shares it.
bool PodClaims::IsBusy(DeviceNumber device, bool may_recall) const {
  if (!book_->IsBusy(device)) return false;
  if (!may_recall || book_->CountUsers(device) > 1 || book_->ClaimsOn(device).empty()) return true;
  const auto borrows = [&](const api::ResourceClaim::Consumer& it) {
    const Resident* pod = cluster_->ledger.FindPod(it.uid);
    const Transient* stay = pod != nullptr ? CalendarOf(*cluster_).Find(*pod) : nullptr;
    return stay != nullptr && stay->stay.IsBorrowed();
  };
  const auto& consumers = book_->ClaimsOn(device)[0]->reserved_for;
  return consumers.empty() || !std::ranges::all_of(consumers, borrows);
}

Result<Fit> PodClaims::Fits(NodeIndex node, bool may_recall) const {
  if (!allocator_) return Fit();
  return allocator_->Fits(cluster_->nodes().At(node)->meta,
                          [&](DeviceNumber it) { return IsBusy(it, may_recall); });
}

bool PodClaims::WouldTakeWhatIsHeld(NodeIndex node, bool may_recall) const {
  return allocator_ && book_->HasHeldDevices(node) &&
         !AllocateAmong(node, may_recall, [](DeviceNumber) { return true; });
}

std::optional<std::vector<api::DeviceAllocation>> PodClaims::Allocate(
    NodeIndex node, const std::function<bool(DeviceNumber)>& prefers) const {
  if (!allocator_) return std::vector<api::DeviceAllocation>();
  if (auto preferred = AllocateAmong(node, /*may_recall=*/false, prefers)) return preferred;
  return AllocateAmong(node, /*may_recall=*/false, [](DeviceNumber) { return true; });
}

std::optional<std::vector<api::DeviceAllocation>> PodClaims::AllocateAmong(
    NodeIndex node, bool may_recall, const std::function<bool(DeviceNumber)>& may_use) const {
  const auto is_busy = [&](DeviceNumber it) { return IsBusy(it, may_recall); };
  const bool has_held = book_->HasHeldDevices(node);
  const auto is_out = [&](DeviceNumber it) {
    return is_busy(it) || !may_use(it) ||
           (has_held && !book_->LeavesWhatIsHeld(node, {&it, 1}, is_busy));
  };
  Result<Allocations> found = allocator_->Allocate(cluster_->nodes().At(node)->meta, is_out);
  if (!found || !found->fit.fits()) return std::nullopt;

  std::vector<DeviceNumber> taken;
  for (const api::DeviceAllocation& allocation : found->claims) {
    for (const api::DeviceId& id : DevicesOf(allocation))
      taken.push_back(*book_->inventory().Find(id));
  }
  if (has_held && !book_->LeavesWhatIsHeld(node, taken, is_busy)) return std::nullopt;
  return std::move(found->claims);
}

}  // namespace berth::scheduler::devices
