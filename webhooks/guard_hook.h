#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "api/guard.h"
#include "kube/http/loop.h"
#include "kube/runtime/metrics.h"

namespace berth::webhooks {

// Gets the guard's rulings from the loop that owns the ledger, for a server on another.
class GuardHook {
 public:
  using Judge = std::function<api::Ruling(const api::GuardReview&)>;

  // `judge` is called on `ledger_loop`, and only while a Rule waits for it.
  GuardHook(kube::Loop& ledger_loop, kube::Metrics& metrics, Judge judge);

  // Runs on `loop`. Ends well within the API server's timeout, as unsure if need be.
  kube::Task<api::Ruling> Rule(kube::Loop* loop, api::GuardReview review);

 private:
  using Clock = std::chrono::steady_clock;

  kube::Task<api::Ruling> Ask(kube::Loop* loop, api::GuardReview review, Duration patience);
  void Count(const api::GuardReview& review, const api::Ruling& ruling);

  kube::Loop& ledger_loop_;
  Judge judge_;
  std::vector<prometheus::Counter*> rulings_;  // By kind of review, then of ruling.
};

}  // namespace berth::webhooks
