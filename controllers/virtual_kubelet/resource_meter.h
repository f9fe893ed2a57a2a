#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/codec/value.h"
#include "api/meta.h"
#include "base/clock.h"
#include "controllers/virtual_kubelet/pods.h"

namespace berth::virtual_kubelet {

// What the peer's metrics API says of a twin.
struct TwinUsage {
  static constexpr api::Kind kKind{"metrics.k8s.io/v1beta1", "PodMetrics", "pods"};

  struct Container {
    double cores = 0;
    int64_t bytes = 0;
  };

  std::string twin_name;
  std::optional<Time> measured;
  std::map<std::string, Container> containers;

  static TwinUsage Decode(codec::Value item);
};

// One virtual node's resource metrics. The peer gives CPU as a rate, and a kubelet gives a counter,
// so this keeps counters that rise at the peer's rates.
class ResourceMeter {
 public:
  using Pods = std::map<std::string, std::shared_ptr<const HomePod>>;  // By their twins' names.

  // Takes in the latest usage, and gives Prometheus' text. Every name in that is a home pod's, and
  // usage of anything else is ignored.
  std::string Read(const Pods& pods, const std::vector<TwinUsage>& usage, Time now);

 private:
  // metrics-server drops a pod or a node that has a zero, so this starts just above.
  struct CpuCounter {
    double seconds = 0.001;
    std::optional<Time> as_of;

    void Advance(double cores, Time to);
  };

  CpuCounter node_;  // Not the containers' sum, which would fall when a pod ends.
  std::map<std::string, std::map<std::string, CpuCounter>> containers_;  // By twin, then by name.
};

}  // namespace berth::virtual_kubelet
