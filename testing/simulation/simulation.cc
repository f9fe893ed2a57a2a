#include "testing/simulation/simulation.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "testing/simulation/calendar_run.h"
#include "testing/simulation/describe.h"
#include "testing/simulation/kubelets.h"
#include "testing/simulation/other_scheduler.h"
#include "testing/simulation/rest_checks.h"
#include "testing/simulation/stage.h"
#include "testing/simulation/users.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int kRounds = 8;
constexpr int kMostDeedsInARound = 30;

// Longer than a pod's back-off, and than a slot's wait for its victims.
constexpr Duration kQuietBeforeRest = 11s;
constexpr Duration kLongestUnrest = 20min;

Faults AnyFaults(Dice& dice) {
  return {.failed_requests = dice.OneOf({0, 5, 20, 50}),
          .stalled_events = dice.OneOf({0, 3, 15}),
          .repeated_events = dice.OneOf({0, 10}),
          .relists = dice.OneOf({0, 10}),
          .latency = dice.OneOf<Duration>({10ms, 100ms, 1s})};
}

bool IsAtItsQuota(const ReservationPtr& reservation) {
  const api::Condition* ready = api::FindCondition(reservation->status.conditions, "Ready");
  return ready != nullptr && ready->reason == "QuotaLimit";
}

int64_t CountAdopted(const ReservationPtr& reservation) {
  if (!reservation) return 0;
  int64_t count = 0;
  for (const Hold::Slot& slot : reservation->status.slots) count += std::ssize(slot.adopted);
  return count;
}

void TraceStore(World& world) {
  Kinds::ForEach([&]<typename T>() {
    world.store.OnChange<T>([&world](const Ptr<T>& old, const Ptr<T>& now) {
      world.Trace([&] {
        if (!now) return fmt::format("store   {} is gone", old->meta.Key());
        std::string line =
            fmt::format("store   {} @{}", now->meta.Key(), now->meta.resource_version);
        if constexpr (KindList<api::Node, api::Pod, api::Reservation, api::ShieldPod>::kHas<T>)
          line += " " + Describe(*now);
        return line;
      });
    });
  });
}

class Run {
 public:
  Run(World& world, Totals& totals)
      : world_(world), timeline_(world.timeline), totals_(totals), users_(world) {
    stage_.on_lull = [this] { Lull(); };
    world.store.OnChange<api::Reservation>([&totals](const auto& old, const auto& now) {
      totals.adoptions += std::max<int64_t>(CountAdopted(now) - CountAdopted(old), 0);
    });
  }

  Result<> Play() {
    for (int round = 0; round < kRounds && verdict_; ++round) {
      Churn();
      if (verdict_) Rest();
    }
    return verdict_;
  }

 private:
  void Churn() {
    Dice& dice = world_.dice;
    world_.faults = AnyFaults(dice);
    const int64_t failover_chance = dice.OneOf({0, 3, 15});
    for (int64_t deeds = dice.Between(1, kMostDeedsInARound); deeds > 0 && verdict_; --deeds) {
      users_.DoSomething();
      stage_.Pass(dice.Lag(10s));
      if (verdict_ && dice.Percent(40)) verdict_ = RunOtherScheduler(world_, AnyGuard(), totals_);
      if (dice.Percent(failover_chance)) stage_.FailOver(dice.Lag(20s));
    }
  }

  Replica* AnyGuard() {
    if (world_.dice.Percent(world_.faults.failed_requests)) return nullptr;
    return world_.dice.Percent(50) ? &stage_.leader() : &stage_.standby();
  }

  void Rest() {
    world_.faults = {};
    world_.Trace([] { return "the faults end"; });
    WithdrawOtherNominations(world_.store);
    const Time deadline = timeline_.now() + kLongestUnrest;
    while (verdict_ && !IsAtRest()) {
      stage_.Pass(1s);
      if (timeline_.now() > deadline) verdict_ = Fail("no rest: long after the last fault");
    }
    if (verdict_) verdict_ = CheckRest(world_, stage_.leader().engine());
    ++totals_.rests;
    totals_.rests_at_quota +=
        std::ranges::any_of(world_.store.All<api::Reservation>(), IsAtItsQuota);
  }

  bool IsAtRest() const {
    const Time now = timeline_.now();
    return !timeline_.Next() && stage_.EngineDue() > now &&
           now >= stage_.leader().last_event() + kQuietBeforeRest &&
           !HasLooseEnds(world_.store, stage_.leader().engine());
  }

  void Lull() {
    const int64_t version = world_.store.version();
    if (std::exchange(version_at_lull_, version) == version) return;
    verdict_ = CheckLull(world_.store, stage_.leader().engine());
    ++totals_.lulls;
  }

  World& world_;
  Timeline& timeline_;
  Totals& totals_;
  Users users_;
  Stage stage_{world_, totals_};
  Result<>& verdict_ = stage_.verdict;
  int64_t version_at_lull_ = 0;
};

std::string HowToReplay(Play play, uint64_t seed) {
  return fmt::format("Replay it, with a trace: make test-simulation PLAYS={} SEEDS={}",
                     kPlayNames.at(static_cast<size_t>(play)), seed);
}

// While it lives, a crash names the seed.
class CrashNote {
 public:
  CrashNote(Play play, uint64_t seed) {
    text = fmt::format("seed {}: crashed\n{}\n", seed, HowToReplay(play, seed));
    on_abort_ = std::signal(SIGABRT, Print);
    on_bad_access_ = std::signal(SIGSEGV, Print);
  }
  ~CrashNote() {
    std::signal(SIGABRT, on_abort_);
    std::signal(SIGSEGV, on_bad_access_);
  }

 private:
  static void Print(int signal) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline std::string text;
  void (*on_abort_)(int);
  void (*on_bad_access_)(int);
};

}  // namespace

Result<> RunSeed(Play play, uint64_t seed, bool traced, Totals& totals) {
  const CrashNote note(play, seed);
  World world(seed, traced);
  if (traced) TraceStore(world);
  StartKubelets(world);
  const Result<> verdict =
      play == Play::kCalendar ? PlayCalendar(world, totals) : Run(world, totals).Play();
  if (verdict) return {};
  return Fail("seed {}: {}\n{}", seed, verdict.error().message, HowToReplay(play, seed));
}

}  // namespace berth::scheduler::simulation
