#include "scheduler/reservations/surveys.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

constexpr Duration kShortestPause = std::chrono::seconds(1);
constexpr Duration kLongestPause = std::chrono::minutes(1);
constexpr int kPauseToWork = 10;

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

Hold* Surveys::Take(Cluster& cluster) {
  if (requested_.empty()) return nullptr;
  const auto [ns, uid] = requested_.extract(requested_.begin()).value();
  return FindHold(cluster, ns, uid);
}

void Surveys::Advance(Time now) {
  if (const std::optional<Time> began = std::exchange(round_began_, std::nullopt)) {
    next_round_ =
        now + std::clamp<Duration>(kPauseToWork * (now - *began), kShortestPause, kLongestPause);
    return;
  }
  round_began_ = now;
  requested_ = all_;
  has_anything_changed_ = false;
}

std::optional<Time> Surveys::NextDue() const {
  if (!requested_.empty() || round_began_) return Time();
  return has_anything_changed_ && !all_.empty() ? std::optional(next_round_) : std::nullopt;
}

}  // namespace berth::scheduler
