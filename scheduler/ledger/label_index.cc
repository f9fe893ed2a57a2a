#include "scheduler/ledger/label_index.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include <boost/container_hash/hash.hpp>

namespace berth::scheduler {
namespace {

uint32_t HashOf(const auto&... texts) {
  size_t hash = 0;
  (boost::hash_combine(hash, texts), ...);
  return static_cast<uint32_t>(hash);
}

bool NamesValues(const api::Requirement& it) { return it.op == api::Requirement::Operator::kIn; }

}  // namespace

void LabelIndex::Add(const Resident& resident) {
  const api::ObjectMeta& pod = resident.pod->meta;
  for (const auto& [key, value] : pod.labels)
    entries_.emplace(HashOf(key, value), HashOf(pod.ns), &resident);
}

void LabelIndex::Remove(const Resident& resident) {
  const api::ObjectMeta& pod = resident.pod->meta;
  for (const auto& [key, value] : pod.labels)
    entries_.erase(Entry(HashOf(key, value), HashOf(pod.ns), &resident));
}

// The limit grows until one label is within it, so no common label is ever followed to its end.
std::optional<std::vector<const Resident*>> LabelIndex::Candidates(const PodQuery& query) const {
  const std::vector<api::Requirement>& requirements = query.selector.requirements;
  if (std::ranges::none_of(requirements, NamesValues)) return std::nullopt;
  for (size_t most = 64;; most *= 4) {
    for (const api::Requirement& it : requirements) {
      if (auto pods = NamesValues(it) ? WithAnyValueOf(it, query, most) : std::nullopt) return pods;
    }
  }
}

std::optional<std::vector<const Resident*>> LabelIndex::WithAnyValueOf(
    const api::Requirement& requirement, const PodQuery& query, size_t most) const {
  const bool is_of_one_namespace = query.namespaces && query.namespaces->size() == 1;
  const uint32_t first_ns = is_of_one_namespace ? HashOf(*query.namespaces->begin()) : 0;
  const uint32_t last_ns = is_of_one_namespace ? first_ns : std::numeric_limits<uint32_t>::max();

  std::vector<const Resident*> pods;
  for (const std::string& value : requirement.values) {
    const uint32_t wanted = HashOf(requirement.key, value);
    for (auto it = entries_.lower_bound(Entry(wanted, first_ns, nullptr)); it != entries_.end();
         ++it) {
      const auto& [label, ns, pod] = *it;
      if (label != wanted || ns > last_ns) break;
      if (pods.size() == most) return std::nullopt;
      pods.push_back(pod);
    }
  }
  std::ranges::sort(pods);
  pods.erase(std::ranges::unique(pods).begin(), pods.end());
  return pods;
}

}  // namespace berth::scheduler
