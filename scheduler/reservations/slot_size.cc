#include "scheduler/reservations/slot_size.h"

#include "api/reservation.h"

namespace berth::scheduler {

api::Pod::Spec PodOfSize(const api::Resources& size, api::Pod::Spec pod) {
  const auto set_rate = [](api::Bandwidth::Direction& way, int64_t request) {
    way = {request, request + way.limit - way.request};
  };
  pod.requests = api::WithoutBandwidth(size);
  pod.padded_cpu = size[api::kCpu];
  pod.padded_memory = size[api::kMemory];
  set_rate(pod.bandwidth.egress, size[api::kSlotEgress]);
  set_rate(pod.bandwidth.ingress, size[api::kSlotIngress]);
  return pod;
}

api::Resources SizeOf(const api::Pod::Spec& pod) {
  api::Resources size = pod.requests;
  size.Set(api::kSlotEgress, pod.bandwidth.egress.request);
  size.Set(api::kSlotIngress, pod.bandwidth.ingress.request);
  return size;
}

api::Resources RequestsOf(const Amounts& amounts, const ResourceNames& names) {
  api::Resources requests;
  for (const auto [id, amount] : amounts) {
    if (id > resource::kPods) requests.Set(names.Name(id), amount);
  }
  return requests;
}

}  // namespace berth::scheduler
