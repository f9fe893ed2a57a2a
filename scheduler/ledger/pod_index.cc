#include "scheduler/ledger/pod_index.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {
namespace {

// Keeps no zeros.
template <typename Map, typename Key>
void AddCount(Map& counts, const Key& key, int32_t sign) {
  const auto entry = counts.try_emplace(key).first;
  entry->second += sign;
  if (entry->second == 0) counts.erase(entry);
}

void AddTo(PodIndex::Tally& tally, NodeIndex node, int32_t sign) {
  if (node >= tally.by_node.size()) tally.by_node.resize(node + 1);
  tally.by_node[node] += sign;
  tally.total += sign;
}

}  // namespace

void PodIndex::Count(const Resident& resident, int32_t sign) {
  const api::Pod& pod = *resident.pod;
  AddCount(priorities_, pod.spec->priority, sign);
  sign > 0 ? by_label_.Add(resident) : by_label_.Remove(resident);
  for (auto& [query, watched] : queries_) {
    if (query.Matches(pod.meta)) AddTo(watched.tally, resident.node, sign);
  }
  for (const api::AffinityTerm& term : pod.spec->affinity) {
    const auto entry = terms_.try_emplace(term).first;
    AddCount(entry->second, resident.node, sign);
    if (entry->second.empty()) terms_.erase(entry);
  }
  for (const api::PodVolumes::Claim& claim : pod.spec->volumes.claims) {
    AddCount(claims_, pod.meta.ns + "/" + claim.name, sign);
  }
  for (const api::HostPort& port : pod.spec->ports) {
    if (sign > 0) {
      by_host_port_[port.port].insert(&resident);
    } else {
      by_host_port_[port.port].erase(&resident);
    }
  }
}

const PodIndex::Tally& PodIndex::Matching(const PodQuery& query) const {
  const auto [entry, is_new] = queries_.try_emplace(query);
  Watched& watched = entry->second;
  watched.last_asked = ++questions_;
  watched.tally.by_node.resize(nodes_.rows());
  if (!is_new) return watched.tally;

  const auto count = [&](const Resident& it) {
    if (query.Matches(it.pod->meta)) AddTo(watched.tally, it.node, +1);
  };
  if (const auto candidates = by_label_.Candidates(query)) {
    for (const Resident* it : *candidates) count(*it);
  } else {
    std::ranges::for_each(residents_ | std::views::values, count);
  }
  return watched.tally;
}

void PodIndex::Trim() {
  // Each costs a column, and a match for every pod that comes or goes.
  constexpr size_t kMostQueries = 128;
  while (queries_.size() > kMostQueries) {
    queries_.erase(std::ranges::min_element(queries_, {},
                                            [](const auto& it) { return it.second.last_asked; }));
  }
}

std::vector<const Resident*> PodIndex::WithHostPort(int64_t port) const {
  const auto* pods = api::Find(by_host_port_, port);
  if (pods == nullptr) return {};
  return {pods->begin(), pods->end()};
}

}  // namespace berth::scheduler
