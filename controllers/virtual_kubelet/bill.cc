#include "controllers/virtual_kubelet/bill.h"

namespace berth::virtual_kubelet {

void Bill::AddPod(const std::string& ns, api::Resources requests) {
  requests.Set(api::kPods, 1);
  taken_[ns] += requests;
}

journal::Levels Bill::Itemise(const std::string& peer, const api::ResourceList& prices) const {
  journal::Levels levels;
  for (const auto& [ns, taken] : taken_) {
    for (const auto& [resource, amount] : taken) {
      api::OfferTerms item;
      if (const api::Quantity* price = api::Find(prices, resource)) item.prices[resource] = *price;
      // HourlyCost is that of one pod.
      const double pods = resource == api::kPods ? static_cast<double>(amount) : 1;
      levels.push_back({.ns = ns,
                        .peer = peer,
                        .resource = resource,
                        .offloaded = amount,
                        .hourly_cost = item.HourlyCost(taken) * pods});
    }
  }
  return levels;
}

}  // namespace berth::virtual_kubelet
