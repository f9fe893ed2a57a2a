#include "controllers/virtual_kubelet/bill.h"

namespace berth::virtual_kubelet {

void Bill::AddPod(const std::string& ns, api::Resources requests) {
  requests.Set(api::kPods, 1);
  taken_[ns] += requests;
}

void Bill::AddIdleRoom(const api::ObjectMeta& reservation, const api::Resources& idle) {
  idle_[{reservation.ns, reservation.name}] += idle;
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
  for (const auto& [ns, taken] : taken_) {
    for (const auto& [resource, amount] : taken)
      levels.push_back({.ns = ns,
                        .peer = peer,
                        .resource = resource,
                        .offloaded = amount,
                        .hourly_cost = cost_of(resource, amount)});
  }
  for (const auto& [reservation, idle] : idle_) {
    for (const auto& [resource, amount] : idle)
      levels.push_back({.ns = reservation.first,
                        .reservation = reservation.second,
                        .peer = peer,
                        .resource = resource,
                        .hourly_cost = cost_of(resource, amount)});
  }
  return levels;
}

}  // namespace berth::virtual_kubelet
