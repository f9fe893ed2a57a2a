#include "webhooks/validators.h"

#include <algorithm>
#include <array>

#include "api/codec/capacity_share.h"
#include "api/codec/offer.h"
#include "api/codec/offer_policy.h"
#include "api/codec/reservation.h"
#include "api/scheduler_profile.h"
#include "base/text.h"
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

// Elsewhere, a kind with the name of one of ours is another project's.
bool IsOurGroupOrNone(std::string_view api_version) {
  return api_version.find('/') == std::string_view::npos ||
         std::ranges::any_of(kValidators, [&](const Validator& validator) {
           return GroupOf(validator.kind.api_version) == GroupOf(api_version);
         });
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
  const codec::Value api_version = object["apiVersion"];
  const codec::Value kind = object["kind"];
  if (!IsOurGroupOrNone(api_version.View())) return false;
  const std::string_view group = GroupOf(api_version.View());

  std::vector<std::string_view> kinds_in_group;
  for (const Validator& validator : kValidators) {
    if (GroupOf(validator.kind.api_version) == group) kinds_in_group.push_back(validator.kind.name);
    if (validator.kind.name != kind.View()) continue;
    if (validator.kind.api_version != api_version.View()) {
      api_version.Invalid(fmt::format("must be {}", validator.kind.api_version));
    }
    validator.check(object);
    return true;
  }

  if (kinds_in_group.empty()) return false;
  kind.Reject(fmt::format("Unsupported value: {}: {}", Quote(kind.View()),
                          Suggest(kind.View(), kinds_in_group)));
  return true;
}

}  // namespace berth::webhooks
