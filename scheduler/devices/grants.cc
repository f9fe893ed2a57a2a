#include "scheduler/devices/grants.h"

#include <algorithm>
#include <ranges>

#include "api/codec/claim_writes.h"
#include "api/device_resource.h"
#include "base/ambiguous_write.h"
#include "base/text.h"
#include "scheduler/devices/pod_claims.h"

namespace berth::scheduler::devices {
namespace {

// From when we see our allocation, for every replica of the guard to see it too, and for a write
// that one of them admitted just before to land.
constexpr Duration kTimeToSettle = std::chrono::milliseconds(500);
constexpr Duration kBetweenReturns = std::chrono::seconds(2);

ClaimPtr LatestOf(const ClaimBook& book, const api::ResourceClaim& claim) {
  ClaimPtr latest = book.FindClaim(claim.meta.ns, claim.meta.name);
  return latest && latest->meta.uid == claim.meta.uid ? latest : nullptr;
}

bool IsAsChosen(const api::ResourceClaim& claim, const api::DeviceAllocation& chosen) {
  return claim.allocation && claim.allocation->results == chosen.results;
}

}  // namespace

const api::DeviceAllocation* Grants::AllocationOf(const api::ResourceClaim& claim) const {
  if (claim.allocation) return &*claim.allocation;
  const std::string* uid = chosen_by_.empty() ? nullptr : api::Find(chosen_by_, claim.meta.Key());
  return uid != nullptr ? &grants_.at(*uid).chosen.at(claim.meta.Key()) : nullptr;
}

Amounts Grants::OwedOn(const std::string& node) const {
  Amounts owed;
  const std::set<std::string>* uids = api::Find(held_up_, node);
  if (uids == nullptr) return owed;
  for (const std::string& uid : *uids) {
    if (!grants_.at(uid).has_chosen) owed.Add(cluster_.ledger.FindPod(uid)->amounts);
  }
  return owed;
}

void Grants::Reserve(const Assignment& assignment) {
  const std::string& uid = assignment.pod->meta.uid;
  held_up_[assignment.node].insert(uid);
  Choose(grants_[uid] = {assignment});
}

// It may have to wait for a borrower's devices, and which borrower goes is not ours to say.
void Grants::Choose(Grant& grant) {
  const Assignment& assignment = grant.assignment;
  const std::optional<NodeIndex> node = cluster_.nodes().Find(assignment.node);
  const Result<PodClaims> claims = PodClaims::Of(*assignment.pod, cluster_);
  if (!node || !claims) return;
  // The ledger can't tell beforehand how many of its slot's devices such claims as All will take.
  WhatIf what_if(cluster_.ledger);
  if (assignment.slot && cluster_.ledger.FindRoom(*assignment.slot) != nullptr)
    what_if.Release(*assignment.slot);
  // An owner takes the devices that were kept for it, and others leave those alone if they can.
  const ShieldClaims& shields = ShieldClaimsOf(cluster_);
  auto allocations = claims->Allocate(
      *node, [&](DeviceNumber it) { return shields.MayHave(it) == assignment.slot.has_value(); });
  if (!allocations) return;

  grant.has_chosen = true;
  grant.claims = claims->all();
  for (size_t i = 0; i < allocations->size(); ++i) {
    const std::string key = claims->unallocated()[i]->meta.Key();
    grant.taken[key] = book_.Take(DevicesOf((*allocations)[i]));
    grant.chosen[key] = std::move((*allocations)[i]);
    chosen_by_[key] = assignment.pod->meta.uid;
  }
  ShieldClaimsOf(cluster_).Visit(assignment.node);
}

std::optional<Decision> Grants::Start(const std::string& pod_uid) {
  Grant* grant = api::Find(grants_, pod_uid);
  if (grant == nullptr) return std::nullopt;
  grant->may_write = true;
  return Write(*grant);
}

// Release comes first and allocation second: another scheduler would forget both claims' device
// when either went.
std::optional<Decision> Grants::Write(Grant& grant) {
  const PodPtr& pod = grant.assignment.pod;
  const auto is_shielded = [&](DeviceNumber it) { return ShieldClaimsOf(cluster_).MayHave(it); };
  if (!grant.may_write || !grant.has_chosen || grant.has_written ||
      std::ranges::any_of(grant.taken | std::views::values | std::views::join, is_shielded))
    return std::nullopt;

  PatchObjects request{.pod = pod, .purpose = "allocating devices"};
  for (const ClaimPtr& it : grant.claims) {
    const ClaimPtr claim = LatestOf(book_, *it);
    const api::DeviceAllocation* chosen = api::Find(grant.chosen, it->meta.Key());
    if (!claim || (chosen == nullptr && !claim->allocation))
      return std::nullopt;  // Another pod's write is to come.
    if (chosen != nullptr && claim->allocation)
      return std::nullopt;  // Progress turns the pod back.
    if (std::ranges::count(claim->meta.finalizers, codec::kClaimFinalizer) == 0)
      request.patches.push_back({AnyObject(claim), codec::EncodeClaimFinalizerPatch(claim->meta),
                                 "", /*is_strategic=*/true});
    if (IsReservedFor(*claim, pod->meta.uid)) continue;
    request.patches.push_back({AnyObject(claim),
                               codec::EncodeClaimReservationPatch(claim->meta, pod->meta, chosen),
                               "status", /*is_strategic=*/true});

    api::ResourceClaim written = *claim;
    if (chosen != nullptr) written.allocation = *chosen;
    written.reserved_for.push_back({"", "pods", pod->meta.name, pod->meta.uid});
    request.outcome.emplace_back(std::make_shared<const api::ResourceClaim>(std::move(written)));
  }
  grant.has_written = true;
  grant.has_settled = grant.chosen.empty();
  std::set<std::string>& beside = held_up_.at(grant.assignment.node);
  beside.erase(pod->meta.uid);
  if (beside.empty()) held_up_.erase(grant.assignment.node);
  return request;
}

bool Grants::IsStored(const Grant& grant) const {
  return grant.has_written && std::ranges::all_of(grant.claims, [&](const ClaimPtr& it) {
           const ClaimPtr claim = LatestOf(book_, *it);
           return claim && IsReservedFor(*claim, grant.assignment.pod->meta.uid);
         });
}

// A device of its claims that another claim has too.
std::optional<DeviceNumber> Grants::FindOverlap(const Grant& grant) const {
  for (const ClaimPtr& it : grant.claims) {
    const ClaimPtr claim = LatestOf(book_, *it);
    const api::DeviceAllocation* allocation = claim ? AllocationOf(*claim) : nullptr;
    // One that has other consumers is past taking back.
    if (allocation == nullptr ||
        claim->reserved_for.size() >
            (IsReservedFor(*claim, grant.assignment.pod->meta.uid) ? 1 : 0))
      continue;
    for (const api::DeviceId& id : DevicesOf(*allocation)) {
      const DeviceNumber device = *book_.inventory().Find(id);
      if (std::ranges::any_of(book_.ClaimsOn(device),
                              [&](const ClaimPtr& other) { return other != claim; }))
        return device;
    }
  }
  return std::nullopt;
}

Status Grants::Progress(const std::string& pod_uid, Duration patience) const {
  const Grant* grant = api::Find(grants_, pod_uid);
  if (grant == nullptr) return Status::Pass();
  for (const ClaimPtr& it : grant->claims) {
    const ClaimPtr claim = LatestOf(book_, *it);
    const api::DeviceAllocation* chosen = api::Find(grant->chosen, it->meta.Key());
    if (!claim || claim->meta.deleted)
      return Status::Reject(fmt::format("ResourceClaim {} was deleted", Quote(it->meta.name)));
    const api::DeviceAllocation* allocation = AllocationOf(*claim);
    const api::ObjectMeta& node =
        cluster_.nodes().At(*cluster_.nodes().Find(grant->assignment.node))->meta;
    const bool is_elsewhere =
        allocation == nullptr ||
        (allocation->node_selector && !api::Matches(*allocation->node_selector, node));
    if (is_elsewhere || (chosen != nullptr && allocation->results != chosen->results))
      return Status::Reject(
          fmt::format("the allocation of ResourceClaim {} has changed", Quote(it->meta.name)));
  }
  if (const std::optional<DeviceNumber> device = FindOverlap(*grant))
    return Status::Reject(fmt::format("another scheduler has allocated device {} too",
                                      book_.inventory().IdOf(*device).ToString()));
  if (IsStored(*grant) && (grant->has_settled || !has_a_rival())) return Status::Pass();
  return Status::Wait(patience, grant->has_chosen ? "its devices were not allocated in time"
                                                  : "its devices did not come free in time");
}

void Grants::Withdraw(const std::string& pod_uid) {
  Grant* grant = api::Find(grants_, pod_uid);
  if (grant == nullptr) return;
  const bool overlaps = FindOverlap(*grant).has_value();
  for (const ClaimPtr& claim : grant->has_written ? grant->claims : std::vector<ClaimPtr>()) {
    const std::string key = claim->meta.Key();
    auto taken = grant->taken.extract(key);
    Return& it = returns_[key];
    Free(it.taken);
    it = {grant->assignment.pod, claim->meta.uid, grant->chosen.contains(key) || overlaps,
          taken ? std::move(taken.mapped()) : std::vector<DeviceNumber>()};
    return_alarms_.Set(key, Time());
  }
  Forget(pod_uid);
}

void Grants::Finish(const std::string& pod_uid) {
  if (grants_.contains(pod_uid)) Forget(pod_uid);
}

void Grants::Forget(const std::string& pod_uid) {
  const auto entry = grants_.extract(pod_uid);
  const Grant& grant = entry.mapped();
  for (const std::string& key : grant.chosen | std::views::keys) chosen_by_.erase(key);
  for (const std::vector<DeviceNumber>& taken : grant.taken | std::views::values) {
    book_.Release(taken);  // The engine tells of the pod's leaving, unless nobody saw it come.
    ShieldClaimsOf(cluster_).Visit(grant.assignment.node);
  }
  grant_alarms_.Set(pod_uid, std::nullopt);
  std::set<std::string>* beside = api::Find(held_up_, grant.assignment.node);
  if (beside != nullptr && beside->erase(pod_uid) != 0 && beside->empty())
    held_up_.erase(grant.assignment.node);
}

void Grants::Free(const std::vector<DeviceNumber>& taken) {
  for (const DeviceNumber device : taken) {
    if (const auto node = cluster_.nodes().Find(book_.NodeOf(device)))
      cluster_.changes.push_back({Change::Kind::kRoomFreed, *node});
  }
  book_.Release(taken);
}

void Grants::Deallocate(const ClaimPtr& claim, const PodPtr& pod) {
  if (returns_.try_emplace(claim->meta.Key(), Return{pod, claim->meta.uid, true, {}, Time()})
          .second)
    return_alarms_.Set(claim->meta.Key(), Time());
}

std::vector<std::string> Grants::OnClaimChanged(const api::ObjectMeta& meta,
                                                const std::set<std::string>& users) {
  const std::string key = meta.Key();
  const ClaimPtr claim = book_.FindClaim(meta.ns, meta.name);
  if (returns_.contains(key)) return_alarms_.Set(key, Time());
  std::vector<std::string> changed;
  for (const std::string& uid : users) {
    Grant* grant = api::Find(grants_, uid);
    if (grant == nullptr) continue;
    changed.push_back(uid);
    if (claim && grant->taken.contains(key) && IsAsChosen(*claim, grant->chosen.at(key))) {
      book_.Release(grant->taken.extract(key).mapped());
      chosen_by_.erase(key);
    }
    const bool must_settle =
        !grant->has_settled && !grant->settles_at && IsStored(*grant) && has_a_rival();
    if (must_settle || (grant->may_write && !grant->has_written)) grant_alarms_.Set(uid, Time());
  }
  return changed;
}

void Grants::OnDevicesChanged(const std::string& node) {
  if (const std::set<std::string>* uids = api::Find(held_up_, node)) {
    for (const std::string& uid : *uids) grant_alarms_.Set(uid, Time());
  }
}

std::optional<Time> Grants::NextDue() const {
  return Earliest(grant_alarms_.NextDue(), return_alarms_.NextDue());
}

std::string Grants::Step(Time now, Decisions& decisions) {
  if (return_alarms_.IsDue(now)) {
    const std::string key = return_alarms_.Take();
    std::string uid = returns_.at(key).pod->meta.uid;
    GiveBack(key, now, decisions);
    return uid;
  }
  std::string uid = grant_alarms_.Take();
  Grant& grant = grants_.at(uid);
  if (!grant.has_chosen) Choose(grant);
  if (std::optional<Decision> write = Write(grant)) decisions.push_back(std::move(*write));
  if (IsStored(grant) && !grant.has_settled) {
    if (!grant.settles_at) grant.settles_at = now + kTimeToSettle;
    grant.has_settled = now >= *grant.settles_at;
    if (!grant.has_settled) grant_alarms_.Set(uid, grant.settles_at);
  }
  return uid;
}

void Grants::GiveBack(const std::string& key, Time now, Decisions& decisions) {
  Return& it = returns_.at(key);
  ClaimPtr claim = book_.FindClaim(it.pod->meta.ns, key.substr(key.find('/') + 1));
  if (claim && claim->meta.uid != it.claim_uid) claim = nullptr;
  const bool is_reserved = claim && IsReservedFor(*claim, it.pod->meta.uid);
  if (!it.write_lands_by) it.write_lands_by = now + kLongestInFlight;
  if (is_reserved) it.write_lands_by = Time();

  const bool is_to_be_cleared = claim && claim->allocation && it.deallocates &&
                                claim->reserved_for.empty() && it.write_lands_by == Time();
  if (is_reserved || is_to_be_cleared) {
    if (it.deallocates) {
      for (const api::DeviceId& id : DevicesOf(*claim->allocation))
        ShieldClaimsOf(cluster_).NoteRelease(*book_.inventory().Find(id));
    }
    api::ResourceClaim released = *claim;
    std::erase_if(released.reserved_for,
                  [&](const auto& consumer) { return consumer.uid == it.pod->meta.uid; });
    if (it.deallocates && released.reserved_for.empty()) released.allocation.reset();
    PatchObjects request{.pod = it.pod, .purpose = "giving devices back"};
    request.patches.push_back(
        {AnyObject(claim), codec::EncodeClaimReleasePatch(released), "status"});
    request.outcome.emplace_back(std::make_shared<const api::ResourceClaim>(std::move(released)));
    decisions.emplace_back(std::move(request));
    return return_alarms_.Set(key, now + kBetweenReturns);
  }
  if (claim && now < *it.write_lands_by) return return_alarms_.Set(key, it.write_lands_by);
  Free(it.taken);
  returns_.erase(key);
}

}  // namespace berth::scheduler::devices
