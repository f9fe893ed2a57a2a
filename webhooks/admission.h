#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "webhooks/pod_checks.h"
#include "webhooks/pod_mutations.h"

namespace berth::webhooks {

// Both answer an AdmissionReview v1, and fail if `review` is not one.

// An object is checked only when it is new or its spec changes, and a pod is refused only for what
// is newly wrong, so that a finalizer can be removed from one that has become invalid.
Result<std::string> AnswerReview(std::string_view review,
                                 const IsOurScheduler& is_ours = IsNotTheStockScheduler);

// Never refuses the pod.
Result<std::string> AnswerMutation(std::string_view review, PodMutation mutate);

}  // namespace berth::webhooks
