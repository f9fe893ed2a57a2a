#include "scheduler/devices/claim_book.h"

#include <algorithm>

#include "api/device_resource.h"

namespace berth::scheduler::devices {

std::vector<api::DeviceId> DevicesOf(const api::DeviceAllocation& allocation) {
  std::vector<api::DeviceId> devices;
  for (const api::DeviceAllocation::Result& it : allocation.results) {
    if (!it.admin_access) devices.push_back(it.id);
  }
  return devices;
}

bool IsReservedFor(const api::ResourceClaim& claim, const std::string& pod_uid) {
  return std::ranges::count(claim.reserved_for, pod_uid, &api::ResourceClaim::Consumer::uid) != 0;
}

void ClaimBook::Store(const std::shared_ptr<const api::ResourceSlice>& slice, bool exists) {
  exists ? inventory_.Apply(slice) : inventory_.Remove(*slice);
}

void ClaimBook::Store(const std::shared_ptr<const api::DeviceClass>& device_class, bool exists) {
  exists ? inventory_.Apply(device_class) : inventory_.Remove(*device_class);
  exists ? (void)class_names_.insert(device_class->meta.name)
         : (void)class_names_.erase(device_class->meta.name);
  classes_.clear();
  for (const std::string& name : class_names_) {
    Result<Matcher> matcher = inventory_.MatcherFor(name, {});
    if (!matcher) continue;
    const Amounts one = ledger_.Measure({.requests = {{api::DeviceResourceOf(name), 1}}});
    classes_.push_back({name, std::prev(one.end())->id, std::move(*matcher)});
  }
}

std::vector<DeviceNumber> ClaimBook::Store(const ClaimPtr& claim, bool exists) {
  Entry after{claim};
  if (exists && claim->allocation) after.devices = Take(DevicesOf(*claim->allocation));
  const Entry before = std::exchange(claims_[claim->meta.Key()], after);
  if (!exists) claims_.erase(claim->meta.Key());

  for (const DeviceNumber device : before.devices) {
    std::erase(claims_on_[device], before.claim);
    if (claims_on_[device].empty()) claims_on_.erase(device);
  }
  for (const DeviceNumber device : after.devices) claims_on_[device].push_back(claim);
  Release(before.devices);
  if (before.devices == after.devices) return {};
  std::ranges::copy(before.devices, std::back_inserter(after.devices));
  return after.devices;
}

ClaimPtr ClaimBook::FindClaim(const std::string& ns, const std::string& name) const {
  const Entry* entry = api::Find(claims_, ns + "/" + name);
  return entry != nullptr ? entry->claim : nullptr;
}

std::vector<DeviceNumber> ClaimBook::Take(const std::vector<api::DeviceId>& devices) {
  std::vector<DeviceNumber> taken;
  for (const api::DeviceId& id : devices) {
    taken.push_back(inventory_.Retain(id));
    busy_.resize(inventory_.number_limit());
    ++busy_[taken.back()];
  }
  return taken;
}

void ClaimBook::Release(const std::vector<DeviceNumber>& taken) {
  for (const DeviceNumber device : taken) {
    --busy_[device];
    inventory_.Release(device);
  }
}

std::span<const ClaimPtr> ClaimBook::ClaimsOn(DeviceNumber device) const {
  const std::vector<ClaimPtr>* claims = api::Find(claims_on_, device);
  return claims != nullptr ? *claims : std::span<const ClaimPtr>();
}

const std::string& ClaimBook::NodeOf(DeviceNumber device) const {
  static const std::string kNone;
  const api::ResourceSlice* slice = inventory_.SliceOf(device);
  return slice != nullptr ? slice->node_name : kNone;
}

api::Resources ClaimBook::Count(std::span<const DeviceNumber> devices) const {
  api::Resources counts;
  for (const Class& it : classes_) {
    const auto is_of_it = [&](DeviceNumber device) {
      return !NodeOf(device).empty() && it.matcher.Accepts(device);
    };
    counts.Set(ledger_.resources().Name(it.column), std::ranges::count_if(devices, is_of_it));
  }
  return counts;
}

bool ClaimBook::HasHeldDevices(NodeIndex node) const {
  return std::ranges::any_of(classes_,
                             [&](const Class& it) { return ledger_.Idle(it.column)[node] > 0; });
}

bool ClaimBook::LeavesWhatIsHeld(NodeIndex node, std::span<const DeviceNumber> taken,
                                 const std::function<bool(DeviceNumber)>& is_busy) const {
  const std::vector<DeviceNumber>& local = inventory_.LocalTo(ledger_.nodes().Name(node)).devices;
  return std::ranges::all_of(classes_, [&](const Class& it) {
    int64_t left = 0;
    bool loses_one = false;
    for (const DeviceNumber device : local) {
      if (!it.matcher.Accepts(device)) continue;
      const bool is_taken = std::ranges::count(taken, device) != 0;
      loses_one |= is_taken;
      left += is_taken || is_busy(device) ? 0 : 1;
    }
    return !loses_one || left >= ledger_.Idle(it.column)[node];
  });
}

}  // namespace berth::scheduler::devices
