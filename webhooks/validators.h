#pragma once

#include <optional>

#include "api/codec/value.h"
#include "webhooks/pod_checks.h"

namespace berth::webhooks {

// Checks an object by its apiVersion and kind, for the webhook and for `berth validate`. Errors
// and warnings go to its Document, which should be strict. False if the kind is none of our
// business.
bool Validate(codec::Value object, const IsOurScheduler& is_ours = IsNotTheStockScheduler);

// The object itself if it is a pod, its pod template if it is a built-in workload, else nothing.
std::optional<codec::Value> PodIn(codec::Value object);

}  // namespace berth::webhooks
