#include "testing/bench/calendar/gpu_objects.h"

#include "testing/bench/objects.h"

namespace berth::scheduler::bench {

api::Node GpuNode(int64_t number) {
  api::Node node = NumberedNode(number);
  node.allocatable += api::Resources{{kGpu, kGpusPerNode}};
  return node;
}

api::Pod GpuPod(std::string_view app, int64_t number, int64_t gpus) {
  api::Pod pod = PendingPod(app, number, 2'000 * gpus, 8'192 * gpus);
  pod.spec.Edit().requests += api::Resources{{kGpu, gpus}};
  pod.spec.Edit().grace = std::chrono::seconds(30);
  return pod;
}

api::Reservation GpuBooking(const std::string& name, int64_t slots, int64_t gpus_each, Time start,
                            Duration length) {
  return {.meta = NamespacedMeta(name),
          .spec = {.size = GpuPod(name, 0, gpus_each).spec->requests,
                   .count = slots,
                   .min_count = slots,
                   .owners = {SelectorOf(name)},
                   .reuse = api::Reservation::Reuse::kPool,
                   .expires_at = start + length,
                   .start_at = start,
                   .firm = true,
                   .at_end = api::Reservation::AtEnd::kEvict}};
}

bool Is(std::string_view condition, const api::Reservation& reservation) {
  const api::Condition* it = api::FindCondition(reservation.status.conditions, condition);
  return it != nullptr && it->IsTrue();
}

}  // namespace berth::scheduler::bench
