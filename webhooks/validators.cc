#include "webhooks/validators.h"

#include "api/codec/custom_kinds.h"
#include "api/reservation.h"
#include "api/scheduler_profile.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/devices/cel/selector.h"

namespace berth::webhooks {
namespace {

std::string_view GroupOf(std::string_view api_version) {
  return api_version.substr(0, api_version.find('/'));
}

void CheckDeviceSelectors(codec::Value reservation) {
  for (const codec::Value devices : reservation["spec"]["devices"].Items()) {
    for (const codec::Value selector : devices["selectors"].Items()) {
      const codec::Value expression = selector["cel"]["expression"];
      if (const auto compiled = cel::Selector::Compile(expression.View()); !compiled)
        expression.Reject("Invalid value: " + compiled.error().message);
    }
  }
}

}  // namespace

std::optional<codec::Value> PodIn(codec::Value object) {
  const std::string_view group = GroupOf(object["apiVersion"].View());
  const std::string_view kind = object["kind"].View();
  if (group != "v1" && group != "apps" && group != "batch") return std::nullopt;
  if (kind == "Pod") return object;
  if (kind == "PodTemplate") return object["template"];
  if (kind == "CronJob") return object["spec"]["jobTemplate"]["spec"]["template"];
  for (const std::string_view workload :
       {"DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"}) {
    if (kind == workload) return object["spec"]["template"];
  }
  return std::nullopt;
}

bool Validate(codec::Value object, const IsOurScheduler& is_ours) {
  if (const std::optional<codec::Value> pod = PodIn(object)) {
    CheckPod(*pod, is_ours);
    return true;
  }
  const codec::CustomKind* kind = codec::FindCustomKind(object);
  if (kind == nullptr) return false;
  // The scheduler knows a profile's plugins, and so says best what is wrong with one.
  const bool is_profile = kind->name == api::SchedulerProfile::kKind.name;
  if (is_profile) scheduler::ValidateSchedulerProfile(object);
  if (!is_profile || object.errors().empty()) kind->check(object);
  if (kind->name == api::Reservation::kKind.name && object.errors().empty())
    CheckDeviceSelectors(object);
  return true;
}

}  // namespace berth::webhooks
