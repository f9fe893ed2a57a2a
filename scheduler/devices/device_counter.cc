#include "scheduler/devices/device_counter.h"

#include <algorithm>
#include <ranges>

#include "api/device_resource.h"

namespace berth::scheduler::devices {

void DeviceCounter::Amend(NodePtr& node) const {
  const ClaimBook& book = ClaimBookOf(cluster_);
  const api::Resources devices = book.Count(book.inventory().LocalTo(node->meta.name).devices);
  if (devices == api::DevicesAmong(node->allocatable)) return;
  api::Node amended = *node;
  amended.allocatable = api::WithoutDevices(node->allocatable);
  amended.allocatable += devices;
  node = std::make_shared<const api::Node>(std::move(amended));
}

void DeviceCounter::Amend(PodPtr& pod) {
  const bool has_claims =
      !pod->spec->resource_claims.empty() || pod->spec->unsupported == api::kResourceClaimsField;
  if (!has_claims) return OnGone(*pod);
  Entry& entry = pods_[pod->meta.uid];
  const bool keeps_its_turn = entry.pod && entry.pod->node_name == pod->node_name;
  if (entry.pod) Index(entry, -1);
  entry = {pod, cluster_.IsOurs(*pod), keeps_its_turn ? entry.turn : ++last_turn_};
  Index(entry, +1);

  api::Pod amended = *pod;
  amended.spec.Edit().requests = api::WithoutDevices(pod->spec->requests);
  amended.spec.Edit().requests += DevicesFor(*pod);
  amended.spec.Edit().unsupported = UnsupportedPartOf(*pod);
  entry.pod = pod = std::make_shared<const api::Pod>(std::move(amended));
}

void DeviceCounter::OnGone(const api::Pod& pod) {
  if (pods_.empty()) return;
  if (const auto entry = pods_.extract(pod.meta.uid)) Index(entry.mapped(), -1);
}

void DeviceCounter::Index(const Entry& entry, int64_t sign) {
  const api::Pod& pod = *entry.pod;
  ours_ += entry.is_ours ? sign : 0;
  others_waiting_ += !entry.is_ours && pod.node_name.empty() ? sign : 0;
  for (const api::PodClaim& it : pod.spec->resource_claims) {
    const std::string key = pod.meta.ns + "/" + it.claim;
    std::set<std::string>& users = users_[key];
    sign > 0 ? (void)users.insert(pod.meta.uid) : (void)users.erase(pod.meta.uid);
    if (!it.claim.empty() && std::ssize(users) > (sign > 0 ? 1 : 0)) shared_to_recount_.insert(key);
    if (users.empty()) users_.erase(key);
  }
}

// A profile without the plugin would bind the pod with no devices.
std::string_view DeviceCounter::UnsupportedPartOf(const api::Pod& pod) const {
  if (!pod.spec->unsupported.empty() && pod.spec->unsupported != api::kResourceClaimsField)
    return pod.spec->unsupported;
  return profiles_without_the_plugin_.contains(pod.spec->scheduler_name) ? api::kResourceClaimsField
                                                                         : "";
}

void DeviceCounter::OnProfile(const std::string& name, const ProfilePtr& profile) {
  const bool lacks_it = profile && std::ranges::count(profile->At(Point::kPreBind), kPluginName,
                                                      &Profile::Entry::name) == 0;
  lacks_it ? (void)profiles_without_the_plugin_.insert(name)
           : (void)profiles_without_the_plugin_.erase(name);
  std::vector<PodPtr> its_pods;
  for (const Entry& it : pods_ | std::views::values) {
    if (it.pod->spec->scheduler_name == name) its_pods.push_back(it.pod);
  }
  for (PodPtr& pod : its_pods) host_.Reapply(std::move(pod));
}

api::Resources DeviceCounter::DevicesFor(const api::Pod& pod) const {
  const ClaimBook& book = ClaimBookOf(cluster_);
  api::Resources total;
  std::set<std::string_view> counted;
  for (const api::PodClaim& it : pod.spec->resource_claims) {
    const ClaimPtr claim = book.FindClaim(pod.meta.ns, it.claim);
    if (!claim || !counted.insert(it.claim).second || !Bears(pod, it)) continue;
    if (!claim->allocation) {
      total += SureToTake(claim->spec);
      continue;
    }
    std::vector<DeviceNumber> devices;
    for (const api::DeviceId& id : DevicesOf(*claim->allocation))
      devices.push_back(*book.inventory().Find(id));
    total += book.Count(devices);
  }
  return total;
}

// The first to have had a node, and otherwise the first to have come.
bool DeviceCounter::Bears(const api::Pod& pod, const api::PodClaim& claim) const {
  const auto precedence = [&](const std::string& uid) {
    const Entry& it = pods_.at(uid);
    return std::pair(it.pod->node_name.empty(), it.turn);
  };
  return std::ranges::min(users_.at(pod.meta.ns + "/" + claim.claim), {}, precedence) ==
         pod.meta.uid;
}

// On whichever node, so not of a class that also has devices which no node counts.
api::Resources DeviceCounter::SureToTake(const api::ResourceClaim::Spec& claim) const {
  const ClaimBook& book = ClaimBookOf(cluster_);
  api::Resources total;
  for (const api::DeviceRequest& request : claim.requests) {
    if (request.alternatives.size() != 1) continue;
    const api::DeviceRequest::Alternative& wanted = request.alternatives[0];
    const auto its_class =
        std::ranges::find(book.classes(), wanted.device_class, &ClaimBook::Class::name);
    if (wanted.all || wanted.admin_access || its_class == book.classes().end()) continue;
    const auto has_one = [&](const Inventory::SharedGroup& group) {
      return std::ranges::any_of(group.devices,
                                 [&](DeviceNumber it) { return its_class->matcher.Accepts(it); });
    };
    if (std::ranges::none_of(book.inventory().shared() | std::views::values, has_one))
      total += {{api::DeviceResourceOf(wanted.device_class), wanted.count}};
  }
  return total;
}

void DeviceCounter::Recount(const std::string& uid) {
  const PodPtr pod = pods_.at(uid).pod;
  if (DevicesFor(*pod) != api::DevicesAmong(pod->spec->requests)) host_.Reapply(pod);
}

void DeviceCounter::RecountNode(const std::string& name) {
  const std::optional<NodeIndex> row = cluster_.nodes().FindRow(name);
  if (!row) return;
  std::vector<std::string> uids;
  for (const Resident* it : cluster_.ledger.PodsOn(*row)) {
    if (pods_.contains(it->pod->meta.uid)) uids.push_back(it->pod->meta.uid);
  }
  const api::Node* node = cluster_.nodes().At(*row);
  const ClaimBook& book = ClaimBookOf(cluster_);
  if (node != nullptr &&
      book.Count(book.inventory().LocalTo(name).devices) != api::DevicesAmong(node->allocatable))
    host_.Reapply(std::make_shared<const api::Node>(*node));
  for (const std::string& uid : uids) Recount(uid);
}

std::set<std::string> DeviceCounter::UsersOf(const api::ObjectMeta& claim) const {
  const std::set<std::string>* users = api::Find(users_, claim.Key());
  return users != nullptr ? *users : std::set<std::string>();
}

void DeviceCounter::RecountUsersOf(const api::ObjectMeta& claim) {
  for (const std::string& uid : UsersOf(claim)) Recount(uid);
}

void DeviceCounter::RecountAShared() {
  const auto key = shared_to_recount_.extract(shared_to_recount_.begin());
  if (const std::set<std::string>* users = api::Find(users_, key.value())) {
    for (const std::string& uid : std::set(*users)) Recount(uid);
  }
}

void DeviceCounter::RecountAll() {
  for (NodeIndex node = 0; node < cluster_.nodes().rows(); ++node) {
    if (cluster_.nodes().At(node) != nullptr) RecountNode(cluster_.nodes().Name(node));
  }
  const auto uids = pods_ | std::views::keys;
  for (const std::string& uid : std::vector(uids.begin(), uids.end())) Recount(uid);
}

}  // namespace berth::scheduler::devices
