#include "testing/simulation/specimens.h"

#include <utility>

#include "api/hold_on_delete.h"
#include "scheduler/framework/profile.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

constexpr const char* kZone = "zone";
constexpr const char* kHost = "kubernetes.io/hostname";
constexpr const char* kNotReady = "node.kubernetes.io/not-ready";

api::Resources AnySize(Dice& dice, int64_t least, int64_t most) {
  const int64_t cores = dice.Between(least, most);
  const int64_t gibibytes = dice.Percent(70) ? cores : dice.Between(least, most);
  return {{api::kCpu, cores * 1000}, {api::kMemory, gibibytes << 30}};
}

api::Resources AnyAllocatable(Dice& dice) {
  api::Resources allocatable = AnySize(dice, 4, 10);
  allocatable.Set(api::kPods, 110);
  return allocatable;
}

std::string AnyZone(Dice& dice) { return dice.OneOf({"east", "west"}); }

api::LabelSelector AnySelector(Dice& dice) {
  return api::LabelSelector::Exactly({{kApp, AnyApp(dice)}});
}

api::Placement AnyPlacement(Dice& dice) {
  api::Placement placement;
  if (dice.Percent(12)) placement.node_selector[kZone] = AnyZone(dice);
  if (dice.Percent(10)) placement.tolerations.push_back({kNotReady});
  return placement;
}

std::vector<api::Reservation::Owner> AnyOwners(Dice& dice) {
  std::vector<api::Reservation::Owner> owners = {AnySelector(dice)};
  if (dice.Percent(20)) {
    owners.emplace_back(api::Reservation::Controller{"ReplicaSet", kReplicaSetName});
  }
  return owners;
}

Duration AnyTtl(Dice& dice) { return dice.OneOf<Duration>({0s, 0s, 10s, 1min, 5min}); }

}  // namespace

std::string AnyNodeName(Dice& dice) { return fmt::format("node-{}", dice.Below(4)); }

std::string AnyApp(Dice& dice) { return dice.OneOf({"web", "web", "api"}); }

api::Node AnyNode(Dice& dice, const std::string& name) {
  api::Node node{.meta = {.name = name}, .allocatable = AnyAllocatable(dice)};
  node.meta.labels = {{kHost, name}, {kZone, AnyZone(dice)}};
  if (dice.Percent(15)) node.taints = {{kNotReady}};
  return node;
}

void ChangeNode(Dice& dice, api::Node& node) {
  if (node.unschedulable || !node.taints.empty()) {
    node.unschedulable = false;
    node.taints.clear();
    return;
  }
  // clang-format off
  switch (dice.Below(4)) {
    case 0: node.unschedulable = true; break;
    case 1: node.taints = {{kNotReady}}; break;
    case 2: node.meta.labels[kZone] = AnyZone(dice); break;
    default: node.allocatable = AnyAllocatable(dice);
  }
  // clang-format on
}

api::Pod PlainPod(Dice& dice, std::string name) {
  api::Pod pod{.meta = {.ns = kShop, .name = std::move(name)}};
  pod.spec.Edit().scheduler_name = kBuiltInProfile;
  pod.spec.Edit().grace = 30s;
  pod.spec.Edit().requests = AnySize(dice, 1, 3);
  pod.spec.Edit().padded_cpu = pod.spec->requests[api::kCpu];
  pod.spec.Edit().padded_memory = pod.spec->requests[api::kMemory];
  if (dice.Percent(65)) pod.meta.labels[kApp] = AnyApp(dice);
  if (dice.Percent(20)) {
    pod.spec.Edit().priority = dice.OneOf({5, 20});
    pod.spec.Edit().may_preempt = dice.Percent(85);
  }
  return pod;
}

api::Pod AnyPod(Dice& dice, std::string name) {
  api::Pod pod = PlainPod(dice, std::move(name));
  if (dice.Percent(8)) pod.meta.ns = "lab";  // Its labels may match, but it owns nothing.
  pod.spec.Edit().placement = AnyPlacement(dice);
  if (dice.Percent(8)) pod.spec.Edit().ports = {{.port = 80}};
  if (dice.Percent(4)) pod.spec.Edit().gates = {"gate"};
  if (dice.Percent(8)) {
    pod.spec.Edit().affinity = {{.anti = dice.Percent(70),
                                 .topology_key = dice.OneOf({kHost, kZone}),
                                 .selector = AnySelector(dice),
                                 .namespaces = {pod.meta.ns}}};
  }
  if (dice.Percent(5)) {
    pod.spec.Edit().spread = {
        {.topology_key = kZone, .required = true, .selector = AnySelector(dice)}};
  }
  if (dice.Percent(20)) {
    pod.meta.annotations.emplace(api::kClaimPolicyKey, dice.OneOf({"Require", "Require", "Never"}));
  }
  return pod;
}

api::Reservation AnyReservation(Dice& dice, const std::string& name, Time now) {
  api::Reservation::Spec spec{.size = AnySize(dice, 1, 4),
                              .count = dice.Between(1, 4),
                              .placement = AnyPlacement(dice),
                              .owners = AnyOwners(dice),
                              .ttl = AnyTtl(dice)};
  if (dice.Percent(40)) spec.reuse = api::Reservation::Reuse::kPool;
  spec.adopt = spec.reuse == api::Reservation::Reuse::kPool && dice.Percent(50);
  if (dice.Percent(15)) spec.min_count = dice.Between(1, spec.count);
  if (dice.Percent(10)) {
    spec.placement.node_name = AnyNodeName(dice);
  } else if (dice.Percent(15)) {
    (dice.Percent(50) ? spec.spread_by : spec.pack_by) = kZone;
  }
  if (dice.Percent(25)) {
    spec.start_at = now + dice.Lag(1min);
    if (dice.Percent(80)) spec.lead_time = 30s;
  }
  if (dice.Percent(25)) {
    spec.priority_class = kHighClass;
    spec.may_preempt = dice.Percent(70);
  }
  return {.meta = {.ns = kShop, .name = name}, .spec = std::move(spec)};
}

void EditReservation(Dice& dice, api::Reservation& reservation) {
  api::Reservation::Spec& spec = reservation.spec;
  ++reservation.meta.generation;
  // clang-format off
  switch (dice.Below(5)) {
    case 0: spec.size = AnySize(dice, 1, 4); break;
    case 1: spec.owners = AnyOwners(dice); break;
    case 2: spec.ttl = AnyTtl(dice); break;
    default: spec.count = dice.Between(0, 5);
  }
  // clang-format on
}

api::ReservationPolicy AnyPolicy(Dice& dice) {
  api::ReservationPolicy policy{.meta = {.name = "caps"}};
  policy.max_held.emplace(api::kCpu, dice.Between(2, 12) * 1000);
  if (dice.Percent(30)) policy.max_priority = 3;
  return policy;
}

api::ResourceQuota AnyQuota(Dice& dice) {
  const bool of_pods = dice.Percent(30);
  const std::string resource(of_pods ? api::kPods : api::kCpu);
  const int64_t hard = of_pods ? dice.Between(2, 16) : dice.Between(4, 30) * 1000;
  return {.meta = {.ns = kShop, .name = resource},
          .entries = {{.name = resource, .resource = resource, .hard = hard}}};
}

}  // namespace berth::scheduler::simulation
