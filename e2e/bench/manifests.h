#pragma once

// The benchmark's objects, as JSON.

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace berth::bench {

// Each contender answers to this name, so that all get the very same pods.
inline constexpr std::string_view kSchedulerName = "berth";

// That of kube-scheduler's pods where Berth runs beside it.
inline constexpr std::string_view kStockSchedulerName = "default-scheduler";

std::string NodeName(int number);

// With 4 cores and 16 GiB, in one of three zones.
nlohmann::json PlainNode(int number);

// With all that a cloud's node has besides: 50 images, conditions, labels and managedFields.
nlohmann::json RealisticNode(int number);

// With 32 cores, 128 GiB and eight GPUs.
nlohmann::json GpuNode(int number);

// The DeviceClass of all GPUs, the eight of one node, and a claim for one of them by its model.
nlohmann::json GpuClass();
nlohmann::json GpuSlice(int node);
nlohmann::json GpuClaim(int number);

nlohmann::json PlainPod(std::string_view name, std::string_view cpu = "100m",
                        std::string_view memory = "500Mi");

// With a sidecar, environment, probes and volumes. Some nodes have its images.
nlohmann::json RealisticPod(int number);

}  // namespace berth::bench
