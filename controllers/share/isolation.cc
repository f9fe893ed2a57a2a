#include "controllers/share/isolation.h"

#include <set>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/offloading.h"

namespace berth::share {
namespace {

std::string EncodeSiblingPolicy(std::string_view home_namespace) {
  const nlohmann::json labels = {{api::kHomeNamespaceLabel, home_namespace}};
  nlohmann::json policy = {{"apiVersion", api::NetworkPolicy::kKind.api_version},
                           {"kind", api::NetworkPolicy::kKind.name}};
  policy["metadata"] = {{"name", fmt::format("berth-twins-of-{}", home_namespace)},
                        {"labels", labels}};
  policy["spec"]["podSelector"]["matchLabels"] = labels;
  policy["spec"]["ingress"][0]["from"][0]["podSelector"]["matchLabels"] = labels;
  return codec::Dump(policy);
}

}  // namespace

IsolationChanges PlanIsolation(const std::string& ns, const std::vector<const api::Pod*>& pods,
                               const std::vector<const api::NetworkPolicy*>& policies) {
  std::set<std::string_view> homes;
  for (const api::Pod* pod : pods) {
    if (pod->meta.ns != ns) continue;
    const std::string_view home = api::Get(pod->meta.labels, api::kHomeNamespaceLabel);
    if (!api::CheckDnsLabel(home)) homes.insert(home);
  }
  IsolationChanges changes;
  bool isolated = false;
  for (const api::NetworkPolicy* policy : policies) {
    if (policy->meta.ns != ns) continue;
    isolated = isolated || policy->meta.name == api::kIsolationPolicy;
    const std::string* home = api::Find(policy->meta.labels, api::kHomeNamespaceLabel);
    if (home != nullptr && homes.erase(*home) == 0) changes.remove.push_back(policy->meta.name);
  }
  if (!isolated) return {};
  for (const std::string_view home : homes) changes.create.push_back(EncodeSiblingPolicy(home));
  return changes;
}

}  // namespace berth::share
