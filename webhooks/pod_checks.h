#pragma once

#include <functional>
#include <string_view>

#include "api/codec/value.h"
#include "api/pod.h"

namespace berth::webhooks {

using api::kStockScheduler;

// Whether one of Berth's profiles has this schedulerName.
using IsOurScheduler = std::function<bool(std::string_view name)>;

// The best guess without a cluster.
inline bool IsNotTheStockScheduler(std::string_view name) { return !api::IsStockScheduler(name); }

// Checks a pod, or a workload's pod template. Errors and warnings go to its Document. Whatever
// Berth doesn't read is left to the API server.
void CheckPod(codec::Value pod, const IsOurScheduler& is_ours);

}  // namespace berth::webhooks
