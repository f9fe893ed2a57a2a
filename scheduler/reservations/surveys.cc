#include "scheduler/reservations/surveys.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

constexpr Duration kShortestPause = std::chrono::seconds(1);
constexpr Duration kPausePerPod = std::chrono::microseconds(10);
constexpr Duration kPausePerSlot = std::chrono::microseconds(500);

}  // namespace

void Surveys::Request(const Hold& hold) {
  if (hold.HasEnded() || !(hold.spec().like || hold.spec().adopt)) return Remove(hold);
  all_.emplace(hold.meta().ns, hold.meta().uid);
  requested_.emplace(hold.meta().ns, hold.meta().uid);
}

void Surveys::Remove(const Hold& hold) {
  if (all_.empty()) return;
  all_.erase({hold.meta().ns, hold.meta().uid});
  requested_.erase({hold.meta().ns, hold.meta().uid});
}

std::optional<Time> Surveys::NextDue() const {
  if (!requested_.empty()) return Time();
  return has_anything_changed_ && !all_.empty() ? std::optional(next_round_) : std::nullopt;
}

Hold& Surveys::Take(Cluster& cluster, Time now) {
  if (requested_.empty()) {
    Duration pause{};
    for (const auto& [ns, uid] : all_) {
      const Hold& hold = *FindHold(cluster, ns, uid);
      if (!hold.MayPlace()) continue;
      pause += kPausePerPod * std::ssize(cluster.roster.In(ns)) +
               kPausePerSlot * std::ssize(hold.slots());
    }
    requested_ = all_;
    has_anything_changed_ = false;
    next_round_ = now + std::max(pause, kShortestPause);
  }
  const auto [ns, uid] = requested_.extract(requested_.begin()).value();
  return *FindHold(cluster, ns, uid);
}

}  // namespace berth::scheduler
