#include "controllers/virtual_kubelet/bill.h"

namespace berth::virtual_kubelet {

void Bill::AddPod(const std::string& ns, api::Resources requests, const std::string& reservation) {
  requests.Set(api::kPods, 1);
  uses_[{ns, reservation}].by_pods += requests;
}

void Bill::AddIdleRoom(const api::ObjectMeta& reservation, const api::Resources& idle) {
  uses_[{reservation.ns, reservation.name}].idle += idle;
}

journal::Levels Bill::Itemise(const std::string& peer, const api::ResourceList& prices) const {
  const auto cost_of = [&](const std::string& resource, int64_t amount) {
    api::OfferTerms item;
    if (const api::Quantity* price = api::Find(prices, resource)) item.prices[resource] = *price;
    // HourlyCost is that of one pod.
    return item.HourlyCost({{resource, amount}}) *
           (resource == api::kPods ? static_cast<double>(amount) : 1);
  };
  journal::Levels levels;
  for (const auto& [whose, use] : uses_) {
    api::Resources all = use.by_pods;
    all += use.idle;
    for (const auto& [resource, amount] : all)
      levels.push_back({.ns = whose.first,
                        .reservation = whose.second,
                        .peer = peer,
                        .resource = resource,
                        .offloaded = use.by_pods[resource],
                        .hourly_cost = cost_of(resource, amount)});
  }
  return levels;
}

}  // namespace berth::virtual_kubelet
