#include "e2e/bench/gangs.h"

#include <nlohmann/json.hpp>

#include "api/gang.h"
#include "api/pod.h"
#include "e2e/bench/manifests.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::bench {
namespace {

constexpr int kWaitingGangs = 100;
constexpr int kPodsOfAWaitingGang = 8;

constexpr std::string_view kProfileThatGathersAtOnce = R"(
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: berth}
spec: {pluginConfig: [{name: Coscheduling, args: {holdAfterSeconds: 1}}]})";

nlohmann::json WaitingMember(int gang, int member, int crowded_nodes) {
  const std::string name = fmt::format("gang-{}", gang);
  const bool awaits_a_node = gang % 3 == 2;
  const bool fits_nowhere = gang % 3 == 0 || member == kPodsOfAWaitingGang - 1;
  const char* cpu = !awaits_a_node && fits_nowhere ? "64" : "500m";
  nlohmann::json pod =
      InGang(PlainPod(fmt::format("{}-{}", name, member), cpu), name, kPodsOfAWaitingGang);
  if (awaits_a_node)
    pod["spec"]["nodeSelector"]["kubernetes.io/hostname"] = NodeName(gang % crowded_nodes);
  return pod;
}

}  // namespace

nlohmann::json InGang(nlohmann::json pod, std::string_view gang, int size) {
  pod["metadata"]["labels"].update(
      {{api::kGangNameKey, gang}, {api::kGangSizeKey, std::to_string(size)}});
  return pod;
}

Result<> StoreWaitingGangs(const lab::ControlPlane& plane, Admin& admin, int nodes) {
  const kube::Target pods(api::Pod::kKind, "gangs");
  const int crowded_nodes = std::clamp(nodes / 50, 1, kWaitingGangs);
  std::vector<Write> all;
  for (int node = 0; node < crowded_nodes; ++node) {
    nlohmann::json resident = PlainPod(fmt::format("resident-{}", node), "1");
    resident["spec"]["nodeName"] = NodeName(node);
    all.push_back({pods, resident.dump()});
  }
  for (int gang = 0; gang < kWaitingGangs; ++gang) {
    for (int member = 0; member < kPodsOfAWaitingGang; ++member)
      all.push_back({pods, WaitingMember(gang, member, crowded_nodes).dump()});
  }

  const lab::Kubectl kubectl = plane.kubectl().In("gangs");
  std::unique_ptr<lab::Berth> berth;
  Result<> done = lab::Succeeded(kubectl({"create", "namespace", "gangs"}));
  if (done) done = admin.Send(std::move(all)).map([](const auto& /*receipts*/) {});
  if (done) done = lab::Keep(lab::Berth::Start(plane), berth);
  if (done) done = lab::Succeeded(kubectl({"create", "--filename=-"}, kProfileThatGathersAtOnce));
  const int gathering = std::max(crowded_nodes / 3, 1);
  const auto are_all_waiting = [&] {
    const auto reasons = kubectl.Get("pods", "{.items[*].status.conditions[0].status}");
    const auto nodes =
        kubectl.Get("reservations", "{range .items[*]}{.status.slots[0].node};{end}");
    return reasons && nodes &&
           std::ranges::count(*reasons, 'F') == kWaitingGangs * kPodsOfAWaitingGang &&
           std::ranges::count(*nodes, '-') >= gathering;
  };
  if (done && !lab::WaitUntil(are_all_waiting))
    return Fail("Berth gathers no room for the gangs that wait");
  return done;
}

}  // namespace berth::bench
