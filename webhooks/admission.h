#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/guard.h"
#include "base/clock.h"
#include "base/result.h"
#include "webhooks/pod_checks.h"
#include "webhooks/pod_mutations.h"

namespace berth::webhooks {

// Each function that takes a `review` fails if that is not an AdmissionReview v1.

// An object is checked only when it is new or its spec changes, and a pod is refused only for what
// is newly wrong, so that a finalizer can be removed from one that has become invalid.
Result<std::string> AnswerReview(std::string_view review,
                                 const IsOurScheduler& is_ours = IsNotTheStockScheduler,
                                 Time now = Now());

// Never refuses the pod.
Result<std::string> AnswerMutation(std::string_view review, PodMutation mutate,
                                   const DeviceLookups& devices = {});

struct GuardRequest {
  std::string uid;
  std::optional<api::GuardReview> review;  // Unless it is about neither a Binding nor a pod.
};

Result<GuardRequest> ReadGuardRequest(std::string_view review);
std::string AnswerGuardRequest(const GuardRequest& request, const api::Ruling& ruling);

}  // namespace berth::webhooks
