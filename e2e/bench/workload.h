#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "e2e/bench/admin.h"

namespace berth::bench {

struct Size {
  int nodes = 5000;
  int pods = 3000;

  bool operator==(const Size&) const = default;
};

enum class Contender {
  kBerth,
  kKubeScheduler,
  kLimit,  // A client that decides nothing, and only posts Bindings and their Events.
  // kube-scheduler while Berth runs beside it, without Berth's validating webhooks and with them.
  kUnguarded,
  kGuarded,
};

// What is stored before a scheduler starts, and what comes while it runs. Only pods of the
// namespace `default` are timed.
struct Workload {
  enum class Question {
    kThroughput,  // Of pods that are pending at the start.
    kLatency,     // Of pods that arrive steadily.
    kBurst,       // How long it takes for pods that arrive together.
  };

  std::string_view name;
  Result<> (*prepare)(const lab::ControlPlane&, Admin&, Size) = nullptr;
  Question question = Question::kThroughput;
  std::vector<Write> (*arrivals)(Size) = nullptr;
  std::vector<Contender> contenders = {Contender::kBerth, Contender::kKubeScheduler,
                                       Contender::kLimit};
  lab::Arguments berth_flags;
  // If so, nodes join and leave for as long as the contender works.
  bool churns_nodes = false;
  // If so, pods arrive only once each pod of the namespace kBacklog has been found not to fit.
  bool has_a_backlog = false;
  int pods_per_node = 3;  // The most that are sure to fit, as `Size` counts them.

  bool TimesBerth() const { return contenders.front() == Contender::kBerth; }
};

// Where pods arrive, this one is pending at the start, and its binding shows the scheduler ready.
inline constexpr std::string_view kCanary = "canary";

inline constexpr std::string_view kBacklog = "backlog";

std::span<const Workload> Workloads();

}  // namespace berth::bench
