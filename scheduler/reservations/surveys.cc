#include "scheduler/reservations/surveys.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

constexpr Duration kShortestPause = std::chrono::seconds(1);
constexpr Duration kLongestPause = std::chrono::minutes(1);
constexpr Duration kUnnoticedPause = std::chrono::milliseconds(100);
constexpr int kPauseToWork = 10;

}  // namespace

void Surveys::Request(const Hold& hold) {
  if (hold.HasEnded() || !(hold.spec().like || hold.spec().adopt)) return Remove(hold);
  all_.emplace(hold.meta().ns, hold.meta().uid);
  requested_.emplace(hold.meta().ns, hold.meta().uid);
}

void Surveys::Remove(const Hold& hold) {
  if (all_.empty()) return;
  refused_.erase({hold.meta().ns, hold.meta().uid});
  all_.erase({hold.meta().ns, hold.meta().uid});
  requested_.erase({hold.meta().ns, hold.meta().uid});
}

void Surveys::Follow(const Hold& hold) {
  const Key key(hold.meta().ns, hold.meta().uid);
  const bool is_over = hold.HasEnded() && hold.end() != Hold::Phase::kClaimed;
  if (!is_over && hold.IsRefused()) {
    all_.insert(key);
    refused_.insert(key);
  } else if (refused_.erase(key) != 0 && !hold.spec().like && !hold.spec().adopt) {
    Remove(hold);
  }
}

void Surveys::Hurry() {
  if (refused_.empty()) return;
  has_anything_changed_ = true;
  next_round_ = next_round_in_a_hurry_;
}

Hold* Surveys::Take(Cluster& cluster) {
  if (requested_.empty()) return nullptr;
  const auto [ns, uid] = requested_.extract(requested_.begin()).value();
  return FindHold(cluster, ns, uid);
}

void Surveys::Advance(Time now) {
  if (const std::optional<Time> began = std::exchange(round_began_, std::nullopt)) {
    const Duration pause = std::clamp<Duration>(kPauseToWork * (now - *began), {}, kLongestPause);
    next_round_ = now + std::max(pause, kShortestPause);
    next_round_in_a_hurry_ = pause < kUnnoticedPause ? now : now + pause;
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
