#include "e2e/bench/workload.h"

#include <nlohmann/json.hpp>

#include "api/device_class.h"
#include "api/node.h"
#include "api/reservation.h"
#include "api/resource_claim.h"
#include "api/workload.h"
#include "e2e/bench/bookings.h"
#include "e2e/bench/gangs.h"
#include "e2e/bench/holds.h"
#include "e2e/bench/manifests.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/steps.h"

namespace berth::bench {
namespace {

using nlohmann::json;
using Writes = std::vector<Write>;
using Maker = std::function<json(int number)>;

Writes Many(int count, const kube::Target& collection, const Maker& make) {
  Writes all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.push_back({collection, make(i).dump()});
  return all;
}

Writes TimedPods(int count, const Maker& make) {
  return Many(count, {api::Pod::kKind, "default"}, make);
}

Result<> Store(Admin& admin, Writes writes) {
  return admin.Send(std::move(writes)).map([](const auto& /*receipts*/) {});
}

Result<> StoreNodesAndPods(Admin& admin, Size size, const Maker& pod,
                           const Maker& node = PlainNode) {
  return Store(admin, Many(size.nodes, api::Node::kKind, node)).and_then([&] {
    return Store(admin, TimedPods(size.pods, pod));
  });
}

json NumberedPod(int number) { return PlainPod(fmt::format("pod-{}", number)); }

Maker PodsWith(std::string_view spec) {
  return [extra = json::parse(spec)](int number) {
    json pod = NumberedPod(number);
    pod["spec"].update(extra);
    return pod;
  };
}

Result<> PreparePlain(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, NumberedPod);
}

Result<> PrepareVaried(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, [](int i) {
    return PlainPod(fmt::format("pod-{}", i), fmt::format("{}m", 50 + i * 37 % 950),
                    fmt::format("{}Ki", 200'000 + i));
  });
}

// No controller manager runs, so each owner's children are made here.
Result<> StoreDeployments(Admin& admin, Size size, int replicas) {
  const auto app = [](int number) { return fmt::format("app-{}", number); };
  const auto owner_of_pods = [&](int number) {
    json pod = PlainPod("");
    pod["metadata"] = {{"labels", {{"app", app(number)}}}};
    const json selector = {{"matchLabels", pod["metadata"]["labels"]}};
    return json{{"metadata", {{"name", app(number)}}},
                {"spec", {{"replicas", replicas}, {"selector", selector}, {"template", pod}}}};
  };
  const auto owned = [&](json child, const api::Kind& kind, const auto& owners, int number) {
    child["metadata"]["labels"] = {{"app", app(number)}};
    child["metadata"]["ownerReferences"].push_back({{"apiVersion", kind.api_version},
                                                    {"kind", kind.name},
                                                    {"name", app(number)},
                                                    {"uid", owners[number].uid},
                                                    {"controller", true}});
    return child;
  };

  const int apps = (size.pods + replicas - 1) / replicas;
  const auto deployments =
      admin.Send(Many(apps, {api::Deployment::kKind, "default"}, owner_of_pods));
  if (!deployments) return Fail(deployments.error());
  const auto sets = admin.Send(Many(apps, {api::ReplicaSet::kKind, "default"}, [&](int i) {
    return owned(owner_of_pods(i), api::Deployment::kKind, *deployments, i);
  }));
  if (!sets) return Fail(sets.error());
  return StoreNodesAndPods(admin, size, [&](int i) {
    return owned(NumberedPod(i), api::ReplicaSet::kKind, *sets, i / replicas);
  });
}

Result<> PrepareDeployments(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreDeployments(admin, size, 100);
}

// Small pods that are on the nodes already, in turn.
Result<> StoreResidents(const lab::ControlPlane& plane, Admin& admin, int nodes, int count) {
  const auto resident = [&](int number) {
    json pod = PlainPod(fmt::format("resident-{}", number));
    pod["spec"]["nodeName"] = NodeName(number % nodes);
    return pod;
  };
  return lab::Succeeded(plane.kubectl()({"create", "namespace", "residents"})).and_then([&] {
    return Store(admin, Many(count, {api::Pod::kKind, "residents"}, resident));
  });
}

// Each Deployment has one pod, which is thus the first of its selector.
Result<> PrepareSelectors(const lab::ControlPlane& plane, Admin& admin, Size size) {
  return StoreDeployments(admin, {size.nodes, size.pods / 3}, 1).and_then([&] {
    return StoreResidents(plane, admin, size.nodes, 2 * size.nodes);
  });
}

Result<> PrepareBesideHolds(const lab::ControlPlane& plane, Admin& admin,
                            HoldingCluster::Size holds, int pods) {
  const Result<> held = lab::Succeeded(HoldingCluster::Start(plane, admin, holds));
  return held.and_then([&] { return Store(admin, TimedPods(pods, NumberedPod)); });
}

Result<> PrepareShielded(const lab::ControlPlane& plane, Admin& admin, Size size) {
  return PrepareBesideHolds(plane, admin, {size.nodes, size.nodes / 5, 0}, size.pods);
}

Result<> PrepareGathering(const lab::ControlPlane& plane, Admin& admin, Size size) {
  return PrepareBesideHolds(plane, admin, {size.nodes, 0, size.nodes / 25}, size.pods);
}

Result<> PrepareSpread(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, PodsWith(R"({"topologySpreadConstraints": [{
      "maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone",
      "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": "bench"}}}]})"));
}

Result<> PrepareAntiAffinity(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, PodsWith(R"({"affinity": {"podAntiAffinity": {
      "requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"app": "bench"}}}]}}})"));
}

Result<> PrepareRealistic(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, RealisticPod, RealisticNode);
}

// Two slots for each node, held for owners that never come.
Result<> StoreNodesAndSlots(const lab::ControlPlane& plane, Admin& admin, Size size) {
  constexpr int kMostSlots = 1000;  // Of one Reservation.
  constexpr std::string_view kSpec = R"({"resources": {"cpu": "500m", "memory": "1Gi"}, "ttl": "0s",
      "owners": [{"selector": {"matchLabels": {"app": "absent"}}}]})";
  const int slots = 2 * size.nodes;
  const auto reservation = [&](int number) {
    json spec = json::parse(kSpec);
    spec["count"] = std::min(kMostSlots, slots - number * kMostSlots);
    return json{{"apiVersion", api::Reservation::kKind.api_version},
                {"kind", api::Reservation::kKind.name},
                {"metadata", {{"name", fmt::format("hold-{}", number)}}},
                {"spec", spec}};
  };

  Result<> done = Store(admin, Many(size.nodes, api::Node::kKind, PlainNode));
  std::unique_ptr<lab::Berth> berth;
  if (done) done = lab::Keep(lab::Berth::Start(plane, {"--shields=false"}), berth);
  if (done) {
    done = Store(admin, Many((slots + kMostSlots - 1) / kMostSlots,
                             {api::Reservation::kKind, "default"}, reservation));
  }
  if (done) {
    done = lab::Succeeded(plane.kubectl()(
        {"wait", "reservations", "--all", "--for=jsonpath={.status.phase}=Held", "--timeout=90s"}));
  }
  return done;
}

json StockPod(int number) {
  json pod = NumberedPod(number);
  pod["spec"]["schedulerName"] = kStockSchedulerName;
  return pod;
}

template <json (*kPod)(int)>
Result<> PrepareSlots(const lab::ControlPlane& plane, Admin& admin, Size size) {
  return StoreNodesAndSlots(plane, admin, size).and_then([&] {
    return Store(admin, TimedPods(size.pods, kPod));
  });
}

// Each node runs an ordinary pod already.
template <int kBookingsPerNode>
Result<> PrepareCalendar(const lab::ControlPlane& plane, Admin& admin, Size size) {
  const auto resident = [](int number) {
    json pod = PlainPod(fmt::format("resident-{}", number), "8", "16Gi");
    pod["spec"]["nodeName"] = NodeName(number);
    return pod;
  };
  Result<> done = lab::Succeeded(plane.kubectl()({"create", "namespace", "residents"}));
  if (done) done = Store(admin, Many(size.nodes, api::Node::kKind, GpuNode));
  if (done) done = Store(admin, Many(size.nodes, {api::Pod::kKind, "residents"}, resident));
  if (done) done = BookTheComingWeek(plane, admin, kBookingsPerNode * size.nodes);
  if (done) done = Store(admin, TimedPods(size.pods, NumberedPod));
  return done;
}

Result<> PrepareStock(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, size, StockPod);
}

Result<> PrepareEmpty(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  return StoreNodesAndPods(admin, {size.nodes, 1}, [](int) { return PlainPod(kCanary); });
}

Result<> PrepareSteady(const lab::ControlPlane& plane, Admin& admin, Size size) {
  return PrepareEmpty(plane, admin, size).and_then([&] {
    return StoreResidents(plane, admin, size.nodes, size.pods / 2);
  });
}

Result<> PrepareBacklog(const lab::ControlPlane& plane, Admin& admin, Size size) {
  const auto too_large = [](int i) { return PlainPod(fmt::format("large-{}", i), "5"); };
  Result<> done = lab::Succeeded(plane.kubectl()({"create", "namespace", std::string(kBacklog)}));
  if (done) done = Store(admin, Many(size.pods, {api::Pod::kKind, kBacklog}, too_large));
  return done.and_then([&] { return PrepareSteady(plane, admin, size); });
}

// A resident goes for each pod that comes.
Writes ComingsAndGoings(Size size) {
  Writes all;
  for (Write& arrival : TimedPods(size.pods / 2, NumberedPod)) {
    const std::string resident = fmt::format("resident-{}", all.size() / 2);
    all.push_back(std::move(arrival));
    all.push_back(DeletionOf({api::Pod::kKind, "residents", resident}));
  }
  return all;
}

// A pod fills each node. With no grace period, it needs no kubelet to go.
Result<> PrepareFull(const lab::ControlPlane& plane, Admin& admin, Size size) {
  const auto victim = [](int number) {
    json pod = PlainPod(fmt::format("victim-{}", number), "3");
    pod["spec"].update({{"nodeName", NodeName(number)}, {"terminationGracePeriodSeconds", 0}});
    return pod;
  };
  const lab::Kubectl kubectl = plane.kubectl();
  Result<> done = lab::Succeeded(kubectl({"create", "priorityclass", "high", "--value=1000"}));
  if (done) done = lab::Succeeded(kubectl({"create", "namespace", "victims"}));
  if (done) done = PrepareEmpty(plane, admin, size);
  if (done) done = Store(admin, Many(size.nodes, {api::Pod::kKind, "victims"}, victim));
  return done;
}

Writes Preemptors(Size size) {
  return TimedPods(size.pods / 6, [](int number) {
    json pod = PlainPod(fmt::format("pod-{}", number), "3");
    pod["spec"]["priorityClassName"] = "high";
    return pod;
  });
}

// A gang is planned before its first pod is bound, so it is timed from its first pod's creation.
Writes OneGang(Size size) {
  const int count = size.pods / 3;
  return TimedPods(count, [&](int number) { return InGang(NumberedPod(number), "gang", count); });
}

Writes AsManyPlainPods(Size size) { return TimedPods(size.pods / 3, NumberedPod); }

Result<> PrepareWaitingGangs(const lab::ControlPlane& plane, Admin& admin, Size size) {
  Result<> done = Store(admin, Many(size.nodes, api::Node::kKind, PlainNode));
  if (done) done = StoreWaitingGangs(plane, admin, size.nodes);
  if (done) done = Store(admin, TimedPods(size.pods, NumberedPod));
  return done;
}

// A fifth as many nodes, with eight GPUs each, and a claim of its own for each pod.
Result<> PrepareDevices(const lab::ControlPlane& /*plane*/, Admin& admin, Size size) {
  const int nodes = std::max(size.nodes / 5, size.pods / 8 + 1);
  Result<> done = Store(admin, Many(1, api::DeviceClass::kKind, [](int) { return GpuClass(); }));
  if (done) done = Store(admin, Many(nodes, api::ResourceSlice::kKind, GpuSlice));
  if (done) done = Store(admin, Many(size.pods, {api::ResourceClaim::kKind, "default"}, GpuClaim));
  const auto with_its_claim = [](int number) {
    json pod = NumberedPod(number);
    pod["spec"]["resourceClaims"].push_back(
        {{"name", "gpu"}, {"resourceClaimName", GpuClaim(number)["metadata"]["name"]}});
    return pod;
  };
  return done.and_then(
      [&] { return StoreNodesAndPods(admin, {nodes, size.pods}, with_its_claim); });
}

}  // namespace

std::span<const Workload> Workloads() {
  using Question = Workload::Question;
  static const std::vector<Contender> kSchedulers = {Contender::kBerth, Contender::kKubeScheduler};
  static const std::vector<Contender> kBesideBerth = {Contender::kUnguarded, Contender::kGuarded};
  static const std::vector<Workload> kAll = {
      {.name = "slots",
       .prepare = PrepareSlots<NumberedPod>,
       .contenders = {Contender::kBerth},
       .berth_flags = {"--shields=false"}},
      {.name = "plain", .prepare = PreparePlain, .pods_per_node = 32},
      {"varied", PrepareVaried},
      {"deployments", PrepareDeployments},
      {"spread", PrepareSpread},
      {.name = "anti-affinity", .prepare = PrepareAntiAffinity, .pods_per_node = 1},
      {"realistic", PrepareRealistic},
      {.name = "devices", .prepare = PrepareDevices, .contenders = kSchedulers},
      {"shielded", PrepareShielded},
      {"gathering", PrepareGathering},
      {.name = "node-churn", .prepare = PreparePlain, .churns_nodes = true},
      {"selectors", PrepareSelectors},
      {"steady", PrepareSteady, Question::kLatency, ComingsAndGoings, kSchedulers},
      {.name = "backlog",
       .prepare = PrepareBacklog,
       .question = Question::kLatency,
       .arrivals = ComingsAndGoings,
       .contenders = kSchedulers,
       .has_a_backlog = true},
      {"preemption", PrepareFull, Question::kBurst, Preemptors, kSchedulers},
      {"gang", PrepareEmpty, Question::kBurst, OneGang, {Contender::kBerth}},
      {"no-gang", PrepareEmpty, Question::kBurst, AsManyPlainPods, {Contender::kBerth}},
      {.name = "gangs-waiting", .prepare = PrepareWaitingGangs, .contenders = {Contender::kBerth}},
      {.name = "booked", .prepare = PrepareCalendar<2>, .contenders = {Contender::kBerth}},
      {.name = "unbooked", .prepare = PrepareCalendar<0>, .contenders = {Contender::kBerth}},
      {.name = "guard-held",
       .prepare = PrepareSlots<StockPod>,
       .contenders = kBesideBerth,
       .berth_flags = {"--shields=false"}},
      {.name = "guard-idle", .prepare = PrepareStock, .contenders = kBesideBerth},
  };
  return kAll;
}

}  // namespace berth::bench
