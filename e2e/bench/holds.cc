#include "e2e/bench/holds.h"

#include <nlohmann/json.hpp>

#include "api/node.h"
#include "api/reservation.h"
#include "api/shield_pod.h"
#include "e2e/bench/manifests.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/lab/steps.h"

namespace berth::bench {
namespace {

constexpr int kHeldSlotsEach = 100;

Write HoldNamed(const std::string& name, nlohmann::json spec) {
  spec["owners"].push_back({{"placeholder", "absent"}});
  const nlohmann::json reservation = {{"apiVersion", api::Reservation::kKind.api_version},
                                      {"kind", api::Reservation::kKind.name},
                                      {"metadata", {{"name", name}}},
                                      {"spec", std::move(spec)}};
  return {{api::Reservation::kKind, HoldingCluster::kNamespace}, reservation.dump()};
}

std::vector<Write> NodesAndResidents(HoldingCluster::Size size) {
  std::vector<Write> all;
  for (int i = 0; i < size.nodes; ++i) {
    nlohmann::json node = PlainNode(i);
    node["metadata"]["labels"][HoldingCluster::kGatheringLabel] =
        i < size.gathering ? "true" : "false";
    all.push_back({api::Node::kKind, node.dump()});
  }
  for (int i = 0; i < size.gathering; ++i) {
    nlohmann::json pod = PlainPod(HoldingCluster::ResidentName(i), "2");
    pod["spec"]["nodeName"] = NodeName(i);
    all.push_back({{api::Pod::kKind, HoldingCluster::kNamespace}, pod.dump()});
  }
  return all;
}

std::vector<Write> Holds(HoldingCluster::Size size) {
  const auto on = [](const char* value) {
    return nlohmann::json{{"nodeSelector", {{HoldingCluster::kGatheringLabel, value}}}};
  };
  std::vector<Write> all;
  for (int first = 0; first < size.held; first += kHeldSlotsEach) {
    all.push_back(HoldNamed(fmt::format("held-{}", first),
                            {{"resources", {{"cpu", "500m"}, {"memory", "1Gi"}}},
                             {"count", std::min(kHeldSlotsEach, size.held - first)},
                             {"placement", on("false")}}));
  }
  for (int i = 0; i < size.gathering; ++i) {
    all.push_back(
        HoldNamed(fmt::format("gathering-{}", i),
                  {{"resources", {{"cpu", 4}}}, {"leadTime", "1h"}, {"placement", on("true")}}));
  }
  return all;
}

// A gathering slot has a shield, a marker, and a pending shield that asks for a node.
Result<> AwaitShieldPods(Admin& admin, HoldingCluster::Size size) {
  const kube::Target pods(api::Pod::kKind, "berth-system");
  if (Result<> made = admin.AwaitCount(pods, size.held + 3 * size.gathering); !made) return made;
  return admin.AwaitAll(pods, "standing", [](codec::Value pod) {
    const codec::Value status = pod["status"];
    return status["phase"].View() == "Running" || status["nominatedNodeName"] ||
           pod["metadata"]["labels"][api::ShieldPod::kShieldLabel].View() == "pending";
  });
}

}  // namespace

Result<HoldingCluster> HoldingCluster::Start(const lab::ControlPlane& plane, Admin& admin,
                                             Size size) {
  HoldingCluster it;
  Result<> done = lab::Succeeded(plane.kubectl()({"create", "namespace", std::string(kNamespace)}));
  if (done) done = lab::Succeeded(admin.Send(NodesAndResidents(size)));
  if (done) {
    done = lab::Keep(
        lab::SimulatedNodes::Start(plane.kubeconfig(), lab::SimulatedNodes::Duties::kPodsOnly),
        it.kubelets);
  }
  if (done) done = lab::Keep(lab::Berth::Start(plane), it.berth);
  if (done) done = lab::Succeeded(admin.Send(Holds(size)));
  if (done) done = AwaitShieldPods(admin, size);
  if (done) {
    done = admin.AwaitAll({api::Reservation::kKind, kNamespace}, "at rest", [](codec::Value hold) {
      return StatusOf(hold, "Ready") == (hold["spec"]["leadTime"] ? "False" : "True");
    });
  }
  if (!done) return Fail(done.error());
  return it;
}

}  // namespace berth::bench
