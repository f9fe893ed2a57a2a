#include "api/quota.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth::api {
namespace {

bool IsWithin(const Requirement& scope, const QuotaTraits& pod) {
  if (scope.key == ResourceQuota::kPriorityClassScope) {
    return scope.Accepts(pod.priority_class.empty() ? nullptr : &pod.priority_class);
  }
  if (scope.key == "Terminating") return pod.has_deadline;
  if (scope.key == "NotTerminating") return !pod.has_deadline;
  if (scope.key == "BestEffort") return pod.is_best_effort;
  if (scope.key == "NotBestEffort") return !pod.is_best_effort;
  return scope.key == "CrossNamespacePodAffinity" && pod.has_cross_namespace_affinity;
}

}  // namespace

int64_t ResourceQuota::Entry::UseBy(const Pod::Spec& pod) const {
  return resource == kPods ? 1 : (of_limits ? pod.limits : pod.requests)[resource];
}

std::string ResourceQuota::Entry::ToString(int64_t amount) const {
  const Quantity quantity =
      resource == kCpu ? Quantity::FromMillis(amount) : Quantity::FromUnits(amount);
  return fmt::format("{}={}", name, quantity.ToString());
}

bool ResourceQuota::Counts(const QuotaTraits& pod) const {
  return std::ranges::all_of(scopes, [&](const Requirement& it) { return IsWithin(it, pod); });
}

}  // namespace berth::api
