#include "webhooks/validators.h"

#include <array>

#include "api/codec/capacity_share.h"
#include "api/codec/offer.h"
#include "api/codec/offer_policy.h"
#include "api/codec/reservation.h"
#include "api/scheduler_profile.h"
#include "scheduler/config/profile_decoder.h"

namespace berth::webhooks {
namespace {

struct Validator {
  api::Kind kind;
  void (*check)(codec::Value object);
};

// For a kind whose decoder holds all of its rules.
template <typename T>
constexpr Validator ByDecoding() {
  return {T::kKind, [](codec::Value object) { codec::Decode<T>(object); }};
}

// The API server sends only the kinds that config/default/webhook.yaml lists.
constexpr std::array kValidators = {
    ByDecoding<api::Advertisement>(),
    ByDecoding<api::CapacityShare>(),
    ByDecoding<api::OfferPolicy>(),
    ByDecoding<api::Reservation>(),
    ByDecoding<api::ReservationPolicy>(),
    ByDecoding<api::ResourceOffer>(),
    Validator{api::SchedulerProfile::kKind, scheduler::ValidateSchedulerProfile},
};

std::string_view GroupOf(std::string_view api_version) {
  return api_version.substr(0, api_version.find('/'));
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
  for (const auto& [kind, check] : kValidators) {
    if (kind.api_version == object["apiVersion"].View() && kind.name == object["kind"].View()) {
      check(object);
      return true;
    }
  }
  return false;
}

}  // namespace berth::webhooks
