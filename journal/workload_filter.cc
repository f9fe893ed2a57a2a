#include "journal/workload_filter.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <re2/re2.h>

namespace berth::journal {
namespace {

constexpr std::string_view kControllerMark = " [of ";

// How Kubernetes names what a workload makes: patterns for what follows the workload's own name.
struct Naming {
  std::string_view kind;
  std::string_view child_kind;  // Between it and its pods, if anything is.
  std::string_view child;
  std::string_view pod;  // After the child's name.
};

constexpr std::string_view kRandomSuffix = "-[bcdfghjklmnpqrstvwxz24-9]{5}";
constexpr std::array<Naming, 7> kNamings = {{
    {"Deployment", "ReplicaSet", "-[bcdf4-9]{5,10}", kRandomSuffix},
    {"CronJob", "Job", R"(-\d{8,10})", kRandomSuffix},
    {"StatefulSet", "", "", R"(-\d+)"},
    {"Job", "", "", kRandomSuffix},
    {"ReplicaSet", "", "", kRandomSuffix},
    {"DaemonSet", "", "", kRandomSuffix},
    {"ReplicationController", "", "", kRandomSuffix},
}};

}  // namespace

void MoveControllerIntoMessage(Entry& entry) {
  if (entry.controller.empty()) return;
  entry.message.append(kControllerMark).append(entry.controller).append("]");
  entry.controller.clear();
}

void MoveControllerOutOfMessage(Entry& entry) {
  const size_t mark = entry.message.rfind(kControllerMark);
  if (mark == std::string::npos || !entry.message.ends_with(']')) return;
  const size_t start = mark + kControllerMark.size();
  entry.controller = entry.message.substr(start, entry.message.size() - start - 1);
  entry.message.resize(mark);
}

bool IsWorkloadKind(std::string_view kind) {
  return std::ranges::count(kNamings, kind, &Naming::kind) != 0;
}

WorkloadFilter::WorkloadFilter(const std::string& kind, const std::string& name) {
  const Naming& naming = *std::ranges::find(kNamings, kind, &Naming::kind);
  const std::string own = RE2::QuoteMeta(name);
  const std::string child = own + std::string(naming.child);
  const std::string pod = child + std::string(naming.pod);
  controllers_ = std::make_unique<const RE2>(
      fmt::format("{}/{}|{}/{}", kind, own, naming.child_kind, child), RE2::Quiet);
  pods_ = std::make_unique<const RE2>(pod, RE2::Quiet);
  holds_ = std::make_unique<const RE2>(pod + "-[0-9a-f]{10}", RE2::Quiet);
}

WorkloadFilter::~WorkloadFilter() = default;

bool WorkloadFilter::Admits(const Entry& entry) const {
  if (!entry.controller.empty()) return RE2::FullMatch(entry.controller, *controllers_);
  if (entry.kind == "Pod") return RE2::FullMatch(entry.name, *pods_);
  return entry.kind == "Reservation" && RE2::FullMatch(entry.name, *holds_);
}

}  // namespace berth::journal
