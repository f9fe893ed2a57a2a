#include "scheduler/ledger/amounts.h"

#include <algorithm>

namespace berth::scheduler {

int64_t Amounts::operator[](ResourceId id) const {
  const auto found = std::ranges::find(entries_, id, &Entry::id);
  return found == entries_.end() ? 0 : found->amount;
}

void Amounts::Add(ResourceId id, int64_t amount) {
  if (amount == 0) return;
  const auto at = std::ranges::lower_bound(entries_, id, {}, &Entry::id);
  if (at == entries_.end() || at->id != id) {
    entries_.insert(at, {id, amount});
    return;
  }
  at->amount += amount;
  if (at->amount == 0) entries_.erase(at);
}

void Amounts::Add(const Amounts& other, int64_t times) {
  for (const auto [id, amount] : other) Add(id, amount * times);
}

Amounts Amounts::Without(const Amounts& other) const {
  Amounts left;
  for (const auto [id, amount] : entries_) left.Add(id, std::max<int64_t>(amount - other[id], 0));
  return left;
}

ResourceNames::ResourceNames()
    : names_{"egress bandwidth", "egress limit", "ingress bandwidth",
             "ingress limit",    "padded cpu",   "padded memory"} {
  for (const auto name : {api::kPods, api::kCpu, api::kMemory, api::kEphemeralStorage})
    Intern(name);
}

ResourceId ResourceNames::Intern(std::string_view name) {
  if (const std::optional<ResourceId> id = Find(name)) return *id;
  names_.emplace_back(name);
  return ids_[names_.back()] = names_.size() - 1;
}

std::optional<ResourceId> ResourceNames::Find(std::string_view name) const {
  const ResourceId* id = api::Find(ids_, name);
  return id != nullptr ? std::optional(*id) : std::nullopt;
}

Amounts ResourceNames::Measure(const api::Resources& resources) {
  Amounts amounts;
  for (const auto& [name, amount] : resources) amounts.Add(Intern(name), amount);
  return amounts;
}

Amounts ResourceNames::Measure(const api::Pod::Spec& pod) {
  Amounts amounts = Measure(pod.requests);
  amounts.Add(resource::kPaddedCpu,
              pod.keeps_cpu_padding ? pod.padded_cpu : amounts[resource::kCpu]);
  amounts.Add(resource::kPaddedMemory,
              pod.keeps_memory_padding ? pod.padded_memory : amounts[resource::kMemory]);
  amounts.Add(resource::kPods, 1);
  amounts.Add(resource::kEgressRequest, pod.bandwidth.egress.request);
  amounts.Add(resource::kEgressLimit, pod.bandwidth.egress.limit);
  amounts.Add(resource::kIngressRequest, pod.bandwidth.ingress.request);
  amounts.Add(resource::kIngressLimit, pod.bandwidth.ingress.limit);
  return amounts;
}

}  // namespace berth::scheduler
