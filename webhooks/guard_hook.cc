#include "webhooks/guard_hook.h"

#include <array>
#include <memory>

#include "kube/http/signal.h"

namespace berth::webhooks {
namespace {

using namespace std::chrono_literals;

// The API server waits for a second.
constexpr Duration kPatienceWithTheLedger = 800ms;
constexpr Duration kPatienceWithTheWatches = 250ms;
constexpr Duration kPauseBetweenLooks = 5ms;

constexpr std::array kReviewNames = {"binding", "preemption", "allocation"};
constexpr std::array kRulingNames = {"admitted", "refused", "unsure"};

// Only the asking loop touches these fields.
struct PendingRuling {
  api::Ruling ruling{api::Ruling::Kind::kUnsure};
  kube::Signal given;
};

}  // namespace

GuardHook::GuardHook(kube::Loop& ledger_loop, kube::Metrics& metrics, Judge judge)
    : ledger_loop_(ledger_loop), judge_(std::move(judge)) {
  for (const char* review : kReviewNames) {
    for (const char* ruling : kRulingNames) {
      rulings_.push_back(&metrics.Counter(
          "berth_guard_reviews_total",
          "Other schedulers' writes that the guard judged. The unsure ones were admitted.",
          {{"of", review}, {"result", ruling}}));
    }
  }
}

kube::Task<api::Ruling> GuardHook::Rule(kube::Loop* loop, api::GuardReview review) {
  const Clock::time_point start = Clock::now();
  for (Duration pause = kPauseBetweenLooks;; pause *= 2) {
    const auto spent = std::chrono::ceil<Duration>(Clock::now() - start);
    api::Ruling ruling = co_await Ask(loop, review, kPatienceWithTheLedger - spent);
    const Duration left =
        std::chrono::floor<Duration>(start + kPatienceWithTheWatches - Clock::now());
    if (ruling.kind != api::Ruling::Kind::kUnsure || left <= Duration::zero()) {
      Count(review, ruling);
      co_return ruling;
    }
    co_await kube::Sleep(std::min(pause, left));
  }
}

kube::Task<api::Ruling> GuardHook::Ask(kube::Loop* loop, api::GuardReview review,
                                       Duration patience) {
  const auto pending = std::make_shared<PendingRuling>();
  ledger_loop_.Post([this, loop, review = std::move(review), asker = std::weak_ptr(pending)] {
    if (asker.expired()) return;
    loop->Post([asker, ruling = judge_(review)] {
      const std::shared_ptr<PendingRuling> waiting = asker.lock();
      if (!waiting) return;
      waiting->ruling = ruling;
      waiting->given.Notify();
    });
  });
  co_await pending->given.WaitFor(patience);
  co_return pending->ruling;
}

void GuardHook::Count(const api::GuardReview& review, const api::Ruling& ruling) {
  rulings_[(review.index() * kRulingNames.size()) + static_cast<size_t>(ruling.kind)]->Increment();
}

}  // namespace berth::webhooks
