#include "scheduler/offers/gang_sites.h"

#include <ranges>

#include "api/gang.h"
#include "api/offer.h"
#include "api/offloading.h"

namespace berth::scheduler {

// By its name, as the ledger may have a pod before it has that pod's node.
std::string SiteOf(const std::string& node) {
  return node.starts_with(api::kVirtualNodePrefix) ? node : "";
}

bool KeepsToItsGang(const api::Pod& pod) {
  return api::GangName::Of(pod.meta) && !api::PodAlwaysOffloads(pod.meta.annotations);
}

std::optional<std::string> GangSites::OfMatesOf(const api::Pod& pod) const {
  if (const auto* sites = api::Find(counts_, api::GangKeyOf(pod.meta)))
    return sites->begin()->first;
  for (const Nomination* it :
       cluster_.nominations.by_node() | std::views::values | std::views::join) {
    const api::Pod& other = *it->pod;
    if (it->IsByPreemption() && other.meta.uid != pod.meta.uid && KeepsToItsGang(other) &&
        api::AreInOneGang(other.meta, pod.meta))
      return SiteOf(it->node);
  }
  return std::nullopt;
}

void GangSites::Add(const Resident& pod, int64_t sign) {
  if (pod.pod->meta.deleted || !KeepsToItsGang(*pod.pod)) return;
  const auto gang = counts_.try_emplace(api::GangKeyOf(pod.pod->meta)).first;
  const auto site = gang->second.try_emplace(SiteOf(cluster_.nodes().Name(pod.node))).first;
  site->second += sign;
  if (site->second == 0) gang->second.erase(site);
  if (gang->second.empty()) counts_.erase(gang);
}

}  // namespace berth::scheduler
