#include "cli/peer_quota.h"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "api/offloading.h"
#include "api/quota.h"
#include "base/text.h"

namespace berth::cli {
namespace {

using Json = nlohmann::json;

constexpr api::Kind kLimitRangeKind{"v1", "LimitRange", "limitranges"};

// What a virtual node has if its offer is silent on pods.
constexpr int64_t kUsualPods = 110;

// A finished twin stays for its logs, and keeps its copies.
constexpr int64_t kObjectsPerPod = 4;
constexpr int64_t kFewestObjects = 1000;

constexpr size_t kMostNodesNamed = 5;

bool IsPhysical(const api::Node& node) {
  return api::Get(node.meta.labels, api::kNodeTypeLabel) != api::kVirtualNodeType &&
         api::Get(node.meta.labels, "type") != "virtual-kubelet";
}

bool IsSelected(const api::Node& node, const PeerOptions& options) {
  return IsPhysical(node) && std::ranges::all_of(options.node_selector, [&](const auto& label) {
           const std::vector<std::string_view> parts = Split(label, '=');
           const std::string* value = api::Find(node.meta.labels, parts.front());
           return value != nullptr && *value == parts.back();
         });
}

// Kubernetes' own taints pass, as when a node is cordoned or starting, but the quota stays.
std::set<std::string> LastingObstacles(const api::Node& node, const PeerOptions& options) {
  std::set<std::string> keys;
  for (const api::Taint& taint : node.taints) {
    const bool passes = taint.key.starts_with("node.kubernetes.io/") ||
                        taint.key.starts_with("node.cloudprovider.kubernetes.io/");
    if (!passes && taint.effect != api::TaintEffect::kPreferNoSchedule &&
        std::ranges::count(options.tolerated_taints, taint.key) == 0) {
      keys.insert(taint.key);
    }
  }
  return keys;
}

// Zeros count: a quota doesn't limit what it doesn't name, and the consumer could tolerate a taint.
std::map<std::string, int64_t> AllowedAmounts(const PeerOptions& options,
                                              const std::vector<api::Node>& nodes) {
  std::map<std::string, int64_t> amounts;
  api::Resources shared;
  for (const api::Node& node : nodes) {
    if (!IsPhysical(node)) continue;
    for (const auto& [name, amount] : node.allocatable) amounts[name] = 0;
    if (IsSelected(node, options) && LastingObstacles(node, options).empty()) {
      shared += node.allocatable;
    }
  }
  for (const std::string_view name : {api::kCpu, api::kMemory, api::kPods}) {
    amounts[std::string(name)] = 0;
  }
  const api::ResourceList named =
      api::ParseResourceList(Join(options.resources, ",")).value_or(api::ResourceList());
  const bool by_percentage = options.percentage || named.empty();
  const int64_t percentage =
      options.reservation.empty()
          ? options.percentage.value_or(api::CapacityShare::kDefaultPercentage)
          : 100;
  if (by_percentage) {
    for (auto& [name, amount] : amounts) amount = shared[name] * percentage / 100;
  } else {
    amounts[std::string(api::kPods)] = kUsualPods;
  }
  const api::Resources fixed(named);
  for (const auto& [name, quantity] : named) amounts[name] = fixed[name];
  return amounts;
}

std::string MostObjects(const PeerOptions& options, const std::vector<api::Node>& nodes) {
  if (options.max_objects.value_or(0) > 0) return std::to_string(*options.max_objects);
  const int64_t pods = AllowedAmounts(options, nodes).at(std::string(api::kPods));
  return std::to_string(std::max(kFewestObjects, kObjectsPerPod * pods));
}

Json ShareQuota(const PeerOptions& options, const std::vector<api::Node>& nodes) {
  Json quota;
  Json& hard = quota["spec"]["hard"];
  for (const auto& [name, amount] : AllowedAmounts(options, nodes)) {
    if (name.starts_with("attachable-volumes-")) continue;
    const auto quantity =
        name == api::kCpu ? api::Quantity::FromMillis(amount) : api::Quantity::FromUnits(amount);
    hard[name == api::kPods ? name : "requests." + name] = quantity.ToString();
  }
  // Unlike "pods", "count/pods" includes those that have finished.
  const std::string most = MostObjects(options, nodes);
  for (const char* kind : {"pods", "secrets", "configmaps", "poddisruptionbudgets.policy"}) {
    hard[std::string("count/") + kind] = most;
  }
  return quota;
}

Json PriorityQuota(std::set<std::string> allowed) {
  Json quota;
  quota["spec"]["hard"]["pods"] = "0";
  Json& scopes = quota["spec"]["scopeSelector"]["matchExpressions"];
  scopes[0] = {{"scopeName", "PriorityClass"}, {"operator", "Exists"}};
  allowed.erase("");
  if (!allowed.empty()) {
    scopes[1] = {{"scopeName", "PriorityClass"}, {"operator", "NotIn"}, {"values", allowed}};
  }
  return quota;
}

}  // namespace

PeeringObjects TwinLimits(const PeeringNames& names, const PeerOptions& options,
                          const std::vector<api::Node>& nodes, const std::string& default_class) {
  const std::string ns = names.TwinNamespace();
  // A quota refuses a container that states no request. This states none for it.
  Json defaults;
  defaults["spec"]["limits"][0] = {{"type", "Container"},
                                   {"defaultRequest", {{"cpu", "0"}, {"memory", "0"}}}};
  return {Labelled(kLimitRangeKind, ns, "berth-share", defaults),
          Labelled(api::ResourceQuota::kKind, ns, "berth-share", ShareQuota(options, nodes)),
          Labelled(api::ResourceQuota::kKind, ns, "berth-priority",
                   PriorityQuota({default_class, options.priority_class}))};
}

PeeringObject HoldsQuota(const PeeringNames& names, const PeerOptions& options,
                         const std::vector<api::Node>& nodes) {
  Json quota;
  quota["spec"]["hard"]["count/reservations.berth.dev"] = MostObjects(options, nodes);
  return Labelled(api::ResourceQuota::kKind, names.TwinNamespace(), kHoldsQuota, quota);
}

std::vector<std::string> DescribeTaintedNodes(const PeerOptions& options,
                                              const std::vector<api::Node>& nodes) {
  std::map<std::set<std::string>, std::vector<std::string>> left_out;
  for (const api::Node& node : nodes) {
    const std::set<std::string> keys = LastingObstacles(node, options);
    if (IsSelected(node, options) && !keys.empty()) left_out[keys].push_back(node.meta.name);
  }
  std::vector<std::string> lines;
  for (auto& [keys, names] : left_out) {
    const size_t count = names.size();
    names.resize(std::min(count, kMostNodesNamed));
    // The flag replaces the list.
    std::vector<std::string> tolerated = options.tolerated_taints;
    tolerated.insert(tolerated.end(), keys.begin(), keys.end());
    lines.push_back(
        fmt::format("left out for {} taints: {}{}. To offer {}, pass --tolerate {}",
                    count == 1 ? "its" : "their", Join(names, ", "),
                    count > names.size() ? fmt::format(" and {} more", count - names.size()) : "",
                    count == 1 ? "that node" : "those nodes", Join(tolerated, ",")));
  }
  return lines;
}

}  // namespace berth::cli
