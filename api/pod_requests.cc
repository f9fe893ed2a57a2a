#include "api/pod_requests.h"

#include <algorithm>

namespace berth::api {
namespace {

void AddTo(ResourceList& list, const ResourceList& other) {
  for (const auto& [name, quantity] : other) list[name] += quantity;
}

}  // namespace

void RaiseTo(ResourceList& list, const ResourceList& other) {
  for (const auto& [name, quantity] : other) list[name] = std::max(list[name], quantity);
}

Resources PodRequests::Padded() const {
  static const ResourceList kPadding = Resources{{kCpu, 100}, {kMemory, 200 << 20}}.ToList();
  return TotalWith(kPadding, {});
}

bool PodRequests::States(std::string_view resource) const {
  return pod_level.contains(resource) || overhead.contains(resource) ||
         std::ranges::any_of(containers,
                             [&](const auto& it) { return it.requests.contains(resource); });
}

// Quantities are summed first and rounded last, as the kubelet does.
Resources PodRequests::TotalWith(const ResourceList& unstated,
                                 const ResourceList& overrides) const {
  ResourceList running;
  ResourceList init_peak;
  for (const Container& container : containers) {
    ResourceList own = container.requests;
    own.insert(unstated.begin(), unstated.end());
    if (container.role == Container::Role::kInit) {
      AddTo(own, running);  // It runs beside the sidecars before it.
      RaiseTo(init_peak, own);
    } else {
      AddTo(running, own);
    }
  }
  RaiseTo(running, init_peak);
  AddTo(running, by_claims);
  for (const auto& [name, quantity] : overrides) running[name] = quantity;
  AddTo(running, overhead);
  return Resources(running);
}

}  // namespace berth::api
