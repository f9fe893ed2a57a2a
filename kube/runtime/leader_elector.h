#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "api/meta.h"
#include "base/result.h"
#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::kube {

struct ElectionOptions {
  std::string ns;
  std::string name;
  std::string identity;  // Different for every process.

  // The others wait this long after the last change that they saw…
  Duration lease_duration = std::chrono::seconds(15);
  // …whereas the leader stops work this long after it began its last renewal that worked.
  Duration renew_deadline = std::chrono::seconds(10);
  // Those who stand by look five times as often, since pods wait while a freed Lease goes unseen.
  Duration retry_period = std::chrono::seconds(2);

  // While this says no, the Lease is neither taken nor renewed.
  std::function<bool()> fit_to_lead = [] { return true; };
};

// Elects one leader through a Lease, by client-go's protocol. No two clocks are ever compared.
class LeaderElector {
 public:
  LeaderElector(Client& client, ElectionOptions options);

  // Returns once we lead.
  Task<> Acquire();

  // Renews the Lease until another has or may have had it, and returns why we no longer lead. One
  // that has lapsed but still names us is renewed too, as then nobody has led meanwhile.
  Task<Error> Hold();

  // Lets another take over at once, if the Lease is ours. Stop the leader's work first.
  Task<Result<>> Release();

  // Whether we have led, and the last renewal is past its deadline. Any thread may ask.
  bool HasLapsed() const {
    return renewed_.load() != Clock::time_point() && TimeLeft() <= Duration::zero();
  }

  // Whether anyone had the Lease before us.
  bool follows_another() const { return follows_another_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Lease {
    api::ObjectMeta meta;
    std::string holder;
    Duration duration{};
    std::optional<Time> acquired;
    int64_t transitions = 0;
  };

  Task<Result<bool>> TryToLead();
  Task<Result<>> Read();
  Task<Result<>> Write(Lease lease);
  Result<> Observe(const Result<std::string>& reply);
  Duration TimeLeft() const;

  Client& client_;
  ElectionOptions options_;
  Lease lease_;                // As last seen; without a resource version if there is none.
  Clock::time_point expires_;  // Until then it is its holder's.
  std::atomic<Clock::time_point> renewed_;
  bool follows_another_ = false;
  bool ever_claimed_ = false;
};

}  // namespace berth::kube
