#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "api/node.h"
#include "api/pod.h"
#include "api/reservation.h"

// The objects of the calendar's benchmarks. Each GPU goes with two cores and 8 GiB.
namespace berth::scheduler::bench {

inline constexpr const char* kGpu = "nvidia.com/gpu";
inline constexpr int64_t kGpusPerNode = 8;

// Midnight of a Monday, at which these benchmarks begin.
inline constexpr Time kFirstMidnight = std::chrono::sys_days(std::chrono::year(2027) / 2 / 1);

api::Node GpuNode(int64_t number);

// Named APP-NUMBER, and labelled app=APP.
api::Pod GpuPod(std::string_view app, int64_t number, int64_t gpus);

// A pool that evicts at its end, for the pods labelled app=NAME.
api::Reservation GpuBooking(const std::string& name, int64_t slots, int64_t gpus_each, Time start,
                            Duration length);

// Whether it has the condition, and that is True.
bool Is(std::string_view condition, const api::Reservation& reservation);

}  // namespace berth::scheduler::bench
