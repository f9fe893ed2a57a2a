#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace berth::webhooks {

// Answers an AdmissionReview v1. An object is checked only when it is new or its spec changes, so
// that a finalizer can be removed from one that has become invalid. Fails if `review` is not one.
Result<std::string> AnswerReview(std::string_view review);

}  // namespace berth::webhooks
