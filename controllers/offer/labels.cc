#include "controllers/offer/labels.h"

#include <algorithm>
#include <array>

#include "api/offloading.h"

namespace berth::offer {
namespace {

// Whether the key's prefix is `domain` or one of its subdomains.
bool IsInDomain(std::string_view key, std::string_view domain) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos) return false;
  std::string_view prefix = key.substr(0, slash);
  if (!prefix.ends_with(domain)) return false;
  prefix.remove_suffix(domain.size());
  return prefix.empty() || prefix.ends_with('.');
}

bool IsForbiddenLabel(std::string_view key) {
  constexpr std::array kDomains = {"node-role.kubernetes.io", "node-restriction.kubernetes.io",
                                   "berth.dev", "liqo.io"};
  return key == "kubernetes.io/hostname" || key == "kubernetes.io/role" ||
         FixedLabels().contains(key) ||
         std::ranges::any_of(kDomains, [&](const char* domain) { return IsInDomain(key, domain); });
}

bool IsAllowedByDefault(std::string_view key) {
  return key == "kubernetes.io/os" || key == "kubernetes.io/arch" ||
         !(IsInDomain(key, "kubernetes.io") || IsInDomain(key, "k8s.io"));
}

bool MatchesAnyPattern(std::string_view key, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? key.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : key == pattern;
  });
}

}  // namespace

const api::StringMap& FixedLabels() {
  static const api::StringMap kLabels = {
      {std::string(api::kNodeTypeLabel), std::string(api::kVirtualNodeType)},
      {"node.kubernetes.io/exclude-from-external-load-balancers", "true"},
      // Peers that are cut off must not look like a zone's outage, which stops all its evictions.
      {"node.kubernetes.io/exclude-disruption", "true"},
      // Cluster Autoscaler then leaves the node out of the cluster's totals.
      {"type", "virtual-kubelet"},
      // Azure then doesn't delete the node for having no instance.
      {"kubernetes.azure.com/managed", "false"}};
  return kLabels;
}

api::StringMap AllowedLabels(const api::Offer& offer, const api::OfferPolicy& policy) {
  const auto& patterns = policy.spec.allowed_labels;
  api::StringMap allowed;
  for (const auto& [key, value] : offer.spec.labels) {
    if (IsForbiddenLabel(key)) continue;
    if (patterns ? MatchesAnyPattern(key, *patterns) : IsAllowedByDefault(key))
      allowed[key] = value;
  }
  return allowed;
}

}  // namespace berth::offer
