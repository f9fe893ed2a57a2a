#include "webhooks/pod_mutations.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "api/codec/offloading.h"
#include "api/codec/pod.h"
#include "api/offloading.h"
#include "api/provisioning_request.h"
#include "scheduler/framework/profile.h"
#include "webhooks/pod_checks.h"

namespace berth::webhooks {
namespace {

// Any other name is somebody's choice, and a pod with a node needs no scheduler.
void ScheduleWithBerth(codec::Value pod, const DeviceLookups& devices, nlohmann::json& patch) {
  const codec::Value spec = pod["spec"];
  const std::string scheduler = spec["schedulerName"].String(kStockScheduler);
  if (!api::IsStockScheduler(scheduler) || !spec["nodeName"].View().empty()) return;
  if (const auto what = WhatBerthCannotFollow(codec::Decode<api::Pod>(pod), devices)) {
    spec.Warn(fmt::format("Berth cannot evaluate {}, so {} keeps the pod", *what, scheduler));
    return;
  }
  patch.push_back(
      {{"op", "add"}, {"path", "/spec/schedulerName"}, {"value", scheduler::kBuiltInProfile}});
}

// Only a pod of Berth's can claim the room that its ProvisioningRequest holds.
void ScheduleConsumerWithBerth(codec::Value pod, const DeviceLookups& devices,
                               nlohmann::json& patch) {
  if (api::ConsumesAHoldRequest(pod["metadata"]["annotations"].StringMap()))
    ScheduleWithBerth(pod, devices, patch);
}

bool IsTheTolerationThatWeAdd(codec::Value it) {
  return it["key"].View() == api::kVirtualNodeTaint && it["operator"].View() == "Exists" &&
         it["effect"].View() == "NoExecute" && !it["tolerationSeconds"];
}

// Another webhook may have made the pod unfit to travel since our first call. One that names its
// node keeps the toleration, or it could be evicted and replaced without end.
void TakeBackToleration(codec::Value pod, nlohmann::json& patch) {
  if (!pod["spec"]["nodeName"].View().empty()) return;
  const std::vector<codec::Value> tolerations = pod["spec"]["tolerations"].Items();
  for (size_t i = tolerations.size(); i-- > 0;) {
    if (!IsTheTolerationThatWeAdd(tolerations[i])) continue;
    patch.push_back({{"op", "remove"}, {"path", fmt::format("/spec/tolerations/{}", i)}});
  }
}

// For a pod of a namespace that opted in to offloading: lets it onto virtual nodes, or notes on it
// why it cannot travel.
void PermitOffloading(codec::Value pod, const DeviceLookups& devices, nlohmann::json& patch) {
  using nlohmann::json;
  const auto add = [&](const char* path, const json& value) {
    patch.push_back({{"op", "add"}, {"path", path}, {"value", value}});
  };
  const codec::Value annotations = pod["metadata"]["annotations"];
  const codec::Value choice = annotations[api::kOffloadKey];
  if (api::PodOptsOut(annotations.StringMap())) {
    if (choice.View() != "Never") choice.Warn("is taken to mean Never");
    return;
  }
  // Only Berth's scheduler fills local nodes first.
  ScheduleWithBerth(pod, devices, patch);

  std::optional<std::string> why = codec::WhyPodStaysHome(pod);
  if (!why && api::IsStockScheduler(pod["spec"]["schedulerName"].String(kStockScheduler))) {
    if (const auto what = WhatBerthCannotFollow(codec::Decode<api::Pod>(pod), devices))
      why = "it has " + *what;
  }
  if (why) {
    if (!annotations) add("/metadata/annotations", json::object());
    add("/metadata/annotations/berth.dev~1stays-home", *why);
    return TakeBackToleration(pod, patch);
  }
  const codec::Value tolerations = pod["spec"]["tolerations"];
  const auto is_ours = [](codec::Value it) { return it["key"].View() == api::kVirtualNodeTaint; };
  if (std::ranges::any_of(tolerations.Items(), is_ours)) return;
  if (!tolerations) add("/spec/tolerations", json::array());
  add("/spec/tolerations/-",
      {{"key", api::kVirtualNodeTaint}, {"operator", "Exists"}, {"effect", "NoExecute"}});
}

struct MutatingHook {
  std::string_view name;
  PodMutation mutate;
};

// A review doesn't show its namespace's labels. So each label that opts in has a hook of its own
// in config/default/webhook.yaml, named NAME.….berth.dev and served at /NAME.
constexpr std::array kMutatingHooks = {
    MutatingHook{"offload", PermitOffloading},
    MutatingHook{"provisioning", ScheduleConsumerWithBerth},
    MutatingHook{"schedule", ScheduleWithBerth},
};

}  // namespace

PodMutation FindPodMutation(std::string_view hook) {
  for (const auto& [name, mutate] : kMutatingHooks) {
    if (name == hook) return mutate;
  }
  return nullptr;
}

}  // namespace berth::webhooks
