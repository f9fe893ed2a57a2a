#include "scheduler/devices/devices.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler::devices {
namespace {

// An admitted write is done or has failed within moments, and its devices may be wanted.
constexpr Duration kPatienceWithAnAdmission = std::chrono::seconds(10);

}  // namespace

Devices::Devices(ComponentHost& host)
    : host_(host),
      cluster_(host.cluster()),
      book_(ClaimBookOf(cluster_)),
      shields_(ShieldClaimsOf(cluster_)),
      grants_(GrantsOf(cluster_)),
      counter_(host) {
  grants_.has_a_rival = [this] { return counter_.HasOthersWaiting(); };
  ShieldPodsOf(cluster_).has_bare_devices = [this](const std::string& node) {
    return shields_.HasBareDevices(node);
  };
}

bool Devices::Take(const AnyObject& object, bool exists) {
  if (const auto device_class = object.As<api::DeviceClass>()) book_.Store(device_class, exists);
  const auto slice = object.As<api::ResourceSlice>();
  const ClaimPtr claim = object.As<api::ResourceClaim>();
  if (slice) TakeSlice(slice, exists);
  if (claim && shields_.IsOne(claim->meta)) {
    grants_.OnDevicesChanged(shields_.Store(claim, exists));
  } else if (claim) {
    TakeClaim(claim, exists);
  }
  return slice || claim;
}

void Devices::OnCataloged(const AnyObject& object, bool /*has_new_spec*/) {
  if (object.As<api::DeviceClass>()) counter_.RecountAll();
}

// A slice may change which of its pool's others count, and those may be for any node.
void Devices::TakeSlice(const std::shared_ptr<const api::ResourceSlice>& slice, bool exists) {
  book_.Store(slice, exists);
  std::multiset<std::string>& of_its_pool = nodes_of_pools_[slice->driver + "/" + slice->pool.name];
  if (const auto before = nodes_of_slices_.extract(slice->meta.name);
      before && of_its_pool.contains(before.mapped()))
    of_its_pool.erase(of_its_pool.find(before.mapped()));
  if (exists) of_its_pool.insert(nodes_of_slices_[slice->meta.name] = slice->node_name);
  std::set<std::string> nodes(of_its_pool.begin(), of_its_pool.end());
  nodes.insert(slice->node_name);
  if (of_its_pool.empty()) nodes_of_pools_.erase(slice->driver + "/" + slice->pool.name);

  for (const std::string& name : nodes) {
    name.empty() ? counter_.RecountAll() : counter_.RecountNode(name);
    if (name.empty())
      cluster_.changes.push_back(
          {.kind = Change::Kind::kLookupChanged, .lookup = api::ResourceSlice::kKind.name});
    // Attributes may have changed where the counts have not.
    if (const auto node = cluster_.nodes().Find(name))
      cluster_.changes.push_back({Change::Kind::kNodeChanged, *node});
  }
}

void Devices::TakeClaim(const ClaimPtr& claim, bool exists) {
  const std::vector<DeviceNumber> changed = book_.Store(claim, exists);
  if (claim->allocation || !exists) Dismiss(claim->meta.uid);
  const std::set<std::string> users = counter_.UsersOf(claim->meta);
  for (const std::string& uid : grants_.OnClaimChanged(claim->meta, users)) host_.Recheck(uid);
  OnDevicesChanged(changed);
  counter_.RecountUsersOf(claim->meta);
  for (const std::string& uid : users) host_.Retry(uid);
}

void Devices::OnDevicesChanged(const std::vector<DeviceNumber>& devices) {
  std::map<std::string, bool> has_freed;  // By node.
  for (const DeviceNumber device : devices) {
    has_freed[book_.NodeOf(device)] |= !book_.IsBusy(device);
    if (book_.CountUsers(device) > 1)
      host_.Publish();  // A pod that waits on its node may have lost it.
  }
  for (const auto& [name, freed] : has_freed) {
    shields_.Visit(name);
    grants_.OnDevicesChanged(name);
    if (!freed) continue;
    const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
    cluster_.changes.push_back(node ? Change{Change::Kind::kRoomFreed, *node}
                                    : Change{.kind = Change::Kind::kLookupChanged,
                                             .lookup = api::ResourceSlice::kKind.name});
  }
}

void Devices::OnNoLongerAssumed(const Assignment& assignment) {
  grants_.Finish(assignment.pod->meta.uid);
}

void Devices::OnGone(const api::Pod& pod, const Resident* /*resident*/) { counter_.OnGone(pod); }

void Devices::OnChange(const Change& change) {
  if (book_.classes().empty() && !shields_.HasAny()) return;
  if (change.kind == Change::Kind::kLookupChanged) return;
  const std::string& node = cluster_.nodes().Name(change.node);
  shields_.Visit(node);
  if (change.MayMakeRoom()) grants_.OnDevicesChanged(node);
}

std::optional<Time> Devices::NextDue() const {
  if (counter_.HasSharedToRecount()) return Time();
  return Earliest(Earliest(shields_.NextDue(), grants_.NextDue()), admission_ends_.NextDue());
}

void Devices::Step(Time now, Decisions& decisions) {
  if (counter_.HasSharedToRecount()) {
    counter_.RecountAShared();
  } else if (admission_ends_.IsDue(now)) {
    Dismiss(admission_ends_.Take());
  } else if (shields_.NextDue().value_or(Time::max()) <= now) {
    const std::string node = shields_.Step(now, decisions);
    grants_.OnDevicesChanged(node);
    ReportOn(node, decisions);
  } else {
    const std::string uid = grants_.Step(now, decisions);
    host_.Recheck(uid);
    host_.Retry(uid);
  }
}

// Whether they are Ready, or Booked, goes by their shields.
void Devices::ReportOn(const std::string& name, Decisions& decisions) const {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
  if (!node) return;
  for (const auto& [hold, slot] : TenantsOf(cluster_, *node))
    decisions.emplace_back(StoreReservation{hold->meta().Key()});
  for (const Page::Booking& it : CalendarOf(cluster_).PageOf(name).bookings | std::views::values)
    decisions.emplace_back(StoreReservation{it.hold->meta().Key()});
}

api::Ruling Devices::Judge(const api::AllocationReview& review, Time now) {
  while (admission_ends_.IsDue(now)) Dismiss(admission_ends_.Take());
  if (!review.dry_run) Dismiss(review.claim_uid);  // An earlier write has failed.
  api::Ruling ruling;
  if (std::optional<std::string> why = WhyNotAllocate(review)) {
    ruling = {api::Ruling::Kind::kRefuse, std::move(*why)};
  } else if (!review.dry_run) {
    admitted_[review.claim_uid] = book_.Take(review.devices);
    admission_ends_.Set(review.claim_uid, now + kPatienceWithAnAdmission);
  }
  host_.Publish();
  return ruling;
}

std::optional<std::string> Devices::WhyNotAllocate(const api::AllocationReview& review) const {
  std::map<std::string, std::vector<DeviceNumber>> by_node;
  for (const api::DeviceId& id : review.devices) {
    const std::optional<DeviceNumber> device = book_.inventory().Find(id);
    if (!device) continue;
    if (book_.IsBusy(*device) && review.may_share) continue;
    if (book_.IsBusy(*device))
      return fmt::format("device {} is allocated to another claim", id.ToString());
    if (shields_.MayHave(*device))
      return fmt::format("device {} is held by a Reservation", id.ToString());
    by_node[book_.NodeOf(*device)].push_back(*device);
  }
  for (const auto& [name, taken] : by_node) {
    const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
    if (!node) continue;
    WhatIf what_if(cluster_.ledger);
    what_if.Surcharge(*node, grants_.OwedOn(name));
    if (!book_.LeavesWhatIsHeld(*node, taken, [&](DeviceNumber it) { return book_.IsBusy(it); }))
      return fmt::format("the devices that the claim needs on node {} are held by a Reservation",
                         name);
  }
  return std::nullopt;
}

void Devices::Dismiss(const std::string& claim_uid) {
  const auto entry = admitted_.extract(claim_uid);
  if (!entry) return;
  admission_ends_.Set(claim_uid, std::nullopt);
  book_.Release(entry.mapped());
  OnDevicesChanged(entry.mapped());
}

}  // namespace berth::scheduler::devices
