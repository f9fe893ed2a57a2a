#include "testing/bench/objects.h"

#include <fmt/core.h>

#include "scheduler/framework/profile.h"

namespace berth::scheduler::bench {

api::ObjectMeta NamespacedMeta(const std::string& name) {
  return {.ns = "bench", .name = name, .uid = fmt::format("{:0>36}", name), .generation = 1};
}

std::string NodeName(int64_t number) { return fmt::format("node-{}", number); }

api::Node NumberedNode(int64_t number) {
  api::Node node{.meta = {.name = NodeName(number)}};
  node.meta.labels = {{kHostLabel, node.meta.name},
                      {kZoneLabel, fmt::format("zone-{}", number % 3)}};
  node.allocatable = {
      {api::kCpu, kNodeMillicores}, {api::kMemory, int64_t{128} << 30}, {api::kPods, 110}};
  return node;
}

api::Pod PendingPod(std::string_view app, int64_t number, int64_t millicores, int64_t mebibytes) {
  api::Pod pod{.meta = NamespacedMeta(fmt::format("{}-{}", app, number))};
  pod.meta.labels["app"] = app;
  pod.spec.Edit().scheduler_name = kBuiltInProfile;
  pod.spec.Edit().requests = {{api::kCpu, millicores}, {api::kMemory, mebibytes << 20}};
  pod.spec.Edit().padded_cpu = millicores;
  pod.spec.Edit().padded_memory = mebibytes << 20;
  pod.spec.Edit().images = {api::PodImageId("app")};
  return pod;
}

api::LabelSelector SelectorOf(std::string_view app) {
  return api::LabelSelector::Exactly({{"app", std::string(app)}});
}

api::ReplicaSet ReplicaSetOf(std::string_view app) {
  return {.meta = NamespacedMeta(std::string(app)), .selector = SelectorOf(app)};
}

api::Reservation UnrelatedReservation(int64_t number, int64_t slots) {
  api::Reservation reservation{.meta = NamespacedMeta(fmt::format("hold-{}", number))};
  reservation.meta.resource_version = "1";
  reservation.spec.size = {{api::kCpu, 100}, {api::kMemory, 128 << 20}};
  reservation.spec.count = slots;
  reservation.spec.owners = {SelectorOf("absent")};
  return reservation;
}

}  // namespace berth::scheduler::bench
