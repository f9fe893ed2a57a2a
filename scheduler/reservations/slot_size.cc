#include "scheduler/reservations/slot_size.h"

#include "api/reservation.h"

namespace berth::scheduler {

api::Pod::Spec PodOfSize(const api::Resources& size) {
  return {
      .requests = api::WithoutBandwidth(size),
      .padded_cpu = size[api::kCpu],
      .padded_memory = size[api::kMemory],
      .bandwidth = {.egress = {size[api::kSlotEgress], size[api::kSlotEgress]},
                    .ingress = {size[api::kSlotIngress], size[api::kSlotIngress]}},
  };
}

api::Resources SizeOf(const api::Pod::Spec& pod) {
  api::Resources size = pod.requests;
  size.Set(api::kSlotEgress, pod.bandwidth.egress.request);
  size.Set(api::kSlotIngress, pod.bandwidth.ingress.request);
  return size;
}

}  // namespace berth::scheduler
