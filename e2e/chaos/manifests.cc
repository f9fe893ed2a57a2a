#include "e2e/chaos/manifests.h"

#include <nlohmann/json.hpp>

#include "api/offer.h"
#include "api/pod.h"
#include "api/reservation.h"
#include "api/time.h"
#include "e2e/chaos/batch.h"
#include "e2e/nodes/node_manifest.h"
#include "kube/http/base64.h"

namespace berth::chaos {
namespace {

using nlohmann::json;
using Dice = std::minstd_rand;

int64_t Roll(Dice& dice, int64_t low, int64_t high) {
  return std::uniform_int_distribution<int64_t>(low, high)(dice);
}

std::string Cpu(int64_t millicores) { return fmt::format("{}m", millicores); }
std::string SomeApp(Dice& dice) { return fmt::format("app-{}", Roll(dice, 1, 3)); }

json Object(const api::Kind& kind, std::string_view name) {
  return {{"apiVersion", kind.api_version}, {"kind", kind.name}, {"metadata", {{"name", name}}}};
}

// Some take a while to stop, and some finish by themselves.
std::string SomePod(std::string_view name, Dice& dice, const json& overlay) {
  json pod = json::parse(PlainPod(name, 100 * Roll(dice, 1, 9)));
  json& annotations = pod["metadata"]["annotations"];
  annotations["mockPod.netflix.com/killTime"] = fmt::format("{}s", Roll(dice, 0, 2));
  if (Roll(dice, 0, 4) == 0) annotations["mockPod.netflix.com/runTime"] = "3s";
  pod.merge_patch(overlay);
  return pod.dump();
}

std::string Stranger(std::string_view name, Dice& dice) {
  return SomePod(name, dice, json::object());
}

std::string Owner(std::string_view name, Dice& dice) {
  return SomePod(name, dice, {{"metadata", {{"labels", {{"app", SomeApp(dice)}}}}}});
}

std::string Preemptor(std::string_view name, Dice& dice) {
  return SomePod(name, dice, {{"spec", {{"priorityClassName", "urgent"}}}});
}

std::string KeptOnDelete(std::string_view name, Dice& dice) {
  return SomePod(name, dice, {{"metadata", {{"annotations", {{"berth.dev/hold", "15s"}}}}}});
}

std::string StockPod(std::string_view name, Dice& dice) {
  return SomePod(name, dice, json::parse(R"({"spec": {
      "schedulerName": "default-scheduler", "nodeSelector": {"shared": "true"}}})"));
}

json OnThePooledNode() {
  return {{"nodeSelector", {{"kubernetes.io/hostname", kPooled}}},
          {"tolerations", {{{"key", kPooled}, {"operator", "Exists"}}}}};
}

// Each finishes by itself, so that its room is bare until a new shield stands.
std::string Claimant(std::string_view name, Dice& dice) {
  json pod = json::parse(PlainPod(name, 1000));
  pod["metadata"]["labels"]["app"] = kPooled;
  pod["metadata"]["annotations"]["mockPod.netflix.com/runTime"] =
      fmt::format("{}s", Roll(dice, 0, 2));
  pod["spec"].update(OnThePooledNode());
  return pod.dump();
}

// No physical node has that much memory.
std::string Offloaded(std::string_view name, Dice& dice) {
  return SomePod(name, dice, json::parse(R"({"spec": {
      "tolerations": [{"key": "virtual-node.liqo.io/not-allowed", "operator": "Exists"}],
      "containers": [{"name": "app", "image": "app",
                      "resources": {"requests": {"cpu": "100m", "memory": "20Gi"}}}]}})"));
}

std::string SomeReservation(std::string_view name, Dice& dice) {
  json reservation = Object(api::Reservation::kKind, name);
  json& spec = reservation["spec"];
  spec = {{"count", Roll(dice, 1, 3)},
          {"reuse", Roll(dice, 0, 2) == 0 ? "Pool" : "Once"},
          {"ttl", Roll(dice, 0, 3) == 0 ? "8s" : "1h"}};
  spec["resources"]["cpu"] = Cpu(100 * Roll(dice, 3, 12));
  spec["owners"][0]["selector"]["matchLabels"]["app"] = SomeApp(dice);
  return reservation.dump();
}

std::string SomeOffer(std::string_view name, Dice& dice) {
  json offer = Object(api::ResourceOffer::kKind, name);
  const std::chrono::seconds life(Roll(dice, 0, 2) == 0 ? 10 : 3600);
  offer["spec"] = {{"clusterId", name},
                   {"kubeConfigRef", {{"name", "peer"}}},
                   {"resourceQuota", {{"hard", {{"cpu", "4"}, {"memory", "100Gi"}}}}},
                   {"timestamp", api::FormatTime(Now())},
                   {"timeToLive", api::FormatTime(Now() + life)}};
  return offer.dump();
}

}  // namespace

std::string Scenery(std::string_view peer_kubeconfig) {
  json ns = Object({"v1", "Namespace"}, kOffloadingNamespace);
  ns["metadata"]["labels"]["berth.dev/offload"] = "true";
  json priority = Object({"scheduling.k8s.io/v1", "PriorityClass"}, "urgent");
  priority["value"] = 1000;
  json secret = Object({"v1", "Secret"}, "peer");
  secret["data"]["kubeconfig"] = kube::EncodeBase64(peer_kubeconfig);

  std::string all = ns.dump() + priority.dump() + secret.dump();
  json quota = Object({"v1", "ResourceQuota"}, "team");
  quota["metadata"]["namespace"] = kLimitedNamespace;
  quota["spec"]["hard"]["requests.cpu"] = Cpu(kQuotaMillicores);
  json pooled = json::parse(lab::NodeManifest(kPooled, {.cpu = Cpu(kNodeMillicores)}));
  pooled["spec"]["taints"] = {{{"key", kPooled}, {"effect", "NoSchedule"}}};
  all += Object({"v1", "Namespace"}, kLimitedNamespace).dump() + quota.dump() +
         Object({"v1", "Namespace"}, kPooled).dump() + pooled.dump();
  all += Object({"v1", "Namespace"}, kBatchNamespace).dump();
  for (int i = 0; i < kNodeCount; ++i) {
    all += lab::NodeManifest(fmt::format("node-{}", i),
                             {.cpu = Cpu(kNodeMillicores),
                              .labels = {{"shared", i < kSharedNodeCount ? "true" : "false"}}});
  }
  return all;
}

std::string ThePool() {
  json pool = Object(api::Reservation::kKind, kPooled);
  json& spec = pool["spec"];
  spec = {{"count", kNodeMillicores / 1000},
          {"reuse", "Pool"},
          {"ttl", "0s"},
          {"placement", OnThePooledNode()}};
  spec["resources"]["cpu"] = "1";
  spec["owners"][0]["selector"]["matchLabels"]["app"] = kPooled;
  return pool.dump();
}

std::string RivalOfThePool() {
  json pod = json::parse(PlainPod("rival", 1000));
  pod["spec"].update(OnThePooledNode());
  pod["spec"]["schedulerName"] = "default-scheduler";
  return pod.dump();
}

std::string PlainPod(std::string_view name, int64_t millicores) {
  json pod = Object(api::Pod::kKind, name);
  pod["spec"]["schedulerName"] = "berth";
  pod["spec"]["containers"][0] = {
      {"name", "app"}, {"image", "app"}, {"resources", {{"requests", {{"cpu", Cpu(millicores)}}}}}};
  return pod.dump();
}

const std::vector<Sort>& Sorts() {
  constexpr api::Kind kPod = api::Pod::kKind;
  static const std::vector<Sort> kAll = {
      {"stranger", 100, kPod, kLocalNamespace, Stranger},
      {"owner", 36, kPod, kLocalNamespace, Owner},
      {"preemptor", 8, kPod, kLocalNamespace, Preemptor},
      {"kept", 8, kPod, kLocalNamespace, KeptOnDelete, true},
      {"stock", 20, kPod, kLocalNamespace, StockPod},
      {"offloaded", 12, kPod, kOffloadingNamespace, Offloaded},
      {"hold", 14, api::Reservation::kKind, kLocalNamespace, SomeReservation},
      {"claimant", 16, kPod, kPooled, Claimant},
      {"limited", 4, kPod, kLimitedNamespace, Owner},
      {"limited-kept", 2, kPod, kLimitedNamespace, KeptOnDelete, true},
      {"limited-hold", 6, api::Reservation::kKind, kLimitedNamespace, SomeReservation},
      {"peer", 4, api::ResourceOffer::kKind, kLocalNamespace, SomeOffer},
      {.name = "gang", .seats = 8, .ns = kBatchNamespace, .make_several = SomeGang},
      {.name = "group", .seats = 8, .ns = kBatchNamespace, .make_several = SomeGroup},
  };
  return kAll;
}

}  // namespace berth::chaos
