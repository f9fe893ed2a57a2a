#include "webhooks/pod_mutations.h"

#include <array>

#include <nlohmann/json.hpp>

#include "scheduler/framework/profile.h"
#include "webhooks/offload.h"
#include "webhooks/pod_checks.h"

namespace berth::webhooks {
namespace {

// Any other name is somebody's choice, and a pod with a node needs no scheduler.
void ScheduleWithBerth(codec::Value pod, nlohmann::json& patch) {
  const codec::Value spec = pod["spec"];
  if (spec["schedulerName"].String(kStockScheduler) != kStockScheduler) return;
  if (!spec["nodeName"].View().empty()) return;
  if (!spec["resourceClaims"].Items().empty()) {
    spec["resourceClaims"].Warn("Berth can't allocate these, so default-scheduler keeps the pod");
    return;
  }
  patch.push_back(
      {{"op", "add"}, {"path", "/spec/schedulerName"}, {"value", scheduler::kBuiltInProfile}});
}

struct MutatingHook {
  std::string_view name;
  PodMutation mutate;
};

// A review doesn't show its namespace's labels. So each label that opts in has a hook of its own
// in config/default/webhook.yaml, named NAME.….berth.dev and served at /NAME.
constexpr std::array kMutatingHooks = {
    MutatingHook{"offload", PermitOffloading},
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
