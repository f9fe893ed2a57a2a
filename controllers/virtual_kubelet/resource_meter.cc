#include "controllers/virtual_kubelet/resource_meter.h"

#include <algorithm>

namespace berth::virtual_kubelet {
namespace {

int64_t EpochMillis(Time time) {
  return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
}

std::string CpuSample(std::string_view scope, std::string_view labels, double seconds, Time at) {
  return fmt::format("{}_cpu_usage_seconds_total{} {:.9f} {}\n", scope, labels, seconds,
                     EpochMillis(at));
}

std::string MemorySample(std::string_view scope, std::string_view labels, double bytes, Time at) {
  return fmt::format("{}_memory_working_set_bytes{} {:.0f} {}\n", scope, labels,
                     std::max(bytes, 1.0), EpochMillis(at));
}

std::string Families(std::string_view scope, std::string_view cpu, std::string_view memory) {
  return fmt::format(
      "# TYPE {0}_cpu_usage_seconds_total counter\n{1}"
      "# TYPE {0}_memory_working_set_bytes gauge\n{2}",
      scope, cpu, memory);
}

}  // namespace

TwinUsage TwinUsage::Decode(codec::Value item) {
  TwinUsage usage{item["metadata"]["name"].String(), item["timestamp"].Time()};
  for (const codec::Value container : item["containers"].Items()) {
    const auto amount = [&](std::string_view resource) {
      return std::max(container["usage"][resource].Quantity().value_or(api::Quantity()),
                      api::Quantity());
    };
    usage.containers[container["name"].String()] = {amount("cpu").Approximate(),
                                                    amount("memory").Units()};
  }
  return usage;
}

void ResourceMeter::CpuCounter::Advance(double cores, Time to) {
  if (as_of && to <= *as_of) return;
  if (as_of) seconds += cores * Seconds(to - *as_of);
  as_of = to;
}

// There is no container_start_time_seconds: metrics-server would take a young container's counter
// to have run since then.
std::string ResourceMeter::Read(const Pods& pods, const std::vector<TwinUsage>& usage, Time now) {
  std::erase_if(containers_, [&](const auto& it) { return !pods.contains(it.first); });
  std::map<std::string, const TwinUsage*> by_twin;
  for (const TwinUsage& twin : usage) {
    if (twin.measured) by_twin[twin.twin_name] = &twin;
  }

  std::string cpu;
  std::string memory;
  double cores = 0;
  double bytes = 0;
  for (const auto& [twin_name, pod] : pods) {
    if (!by_twin.contains(twin_name)) continue;
    const TwinUsage& twin = *by_twin.at(twin_name);
    for (const HomePod::Container& container : pod->containers) {
      const TwinUsage::Container* used = api::Find(twin.containers, container.name);
      if (used == nullptr) continue;
      CpuCounter& counter = containers_[twin_name][container.name];
      counter.Advance(used->cores, *twin.measured);
      // The API server allows nothing in these names that would need an escape.
      const std::string labels = fmt::format(R"({{container="{}",namespace="{}",pod="{}"}})",
                                             container.name, pod->meta.ns, pod->meta.name);
      cpu += CpuSample("container", labels, counter.seconds, *counter.as_of);
      memory += MemorySample("container", labels, static_cast<double>(used->bytes), *counter.as_of);
      cores += used->cores;
      bytes += static_cast<double>(used->bytes);
    }
  }

  // In the unit of the timestamp, so that a reader who divides gets the rate back.
  node_.Advance(cores, std::chrono::floor<std::chrono::milliseconds>(now));
  return Families("container", cpu, memory) +
         Families("node", CpuSample("node", "", node_.seconds, *node_.as_of),
                  MemorySample("node", "", bytes, *node_.as_of));
}

}  // namespace berth::virtual_kubelet
