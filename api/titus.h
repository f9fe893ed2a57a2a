#pragma once

#include <string_view>

#include "api/meta.h"

namespace berth::api {

// The annotations of Netflix's Titus that the scheduler acts on.
inline constexpr std::string_view kTitusSpreadingKey = "scheduler.titus.netflix.com/spreading-req";
inline constexpr std::string_view kTitusLatencyKey =
    "scheduler.titus.netflix.com/sched-latency-req";
inline constexpr std::string_view kTitusRuntimeKey =
    "predictions.scheduler.titus.netflix.com/runtime";

// Whether any of its labels or annotations is under netflix.com.
bool IsTitusPod(const ObjectMeta& pod);

}  // namespace berth::api
