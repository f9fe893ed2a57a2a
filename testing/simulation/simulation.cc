#include "testing/simulation/simulation.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "testing/simulation/describe.h"
#include "testing/simulation/kubelets.h"
#include "testing/simulation/other_scheduler.h"
#include "testing/simulation/replica.h"
#include "testing/simulation/rest_checks.h"
#include "testing/simulation/step_checks.h"
#include "testing/simulation/users.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int kRounds = 8;
constexpr int kMostDeedsInARound = 30;
constexpr int kMostSteps = 200'000;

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

bool HasBorrowed(const Cluster& cluster, const api::Pod& pod) {
  const Resident& resident = *cluster.ledger.FindPod(pod.meta.uid);
  if (!resident.slot) return false;
  const Room& room = *cluster.ledger.FindRoom(*resident.slot);
  const auto is_lender = [&](const Hold::Slot& it) {
    return it.undersized && it.node == resident.slot->node && it.id != resident.slot->id;
  };
  return room.claimed[resource::kCpu] > room.held[resource::kCpu] &&
         std::ranges::any_of(
             FindHold(cluster, pod.meta.ns, resident.slot->holder_uid)->UnspentSlots(), is_lender);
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
    leader_ = &replicas_.emplace_back(world);
    standby_ = &replicas_.emplace_back(world);
    leader_->Lead();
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
      Pass(dice.Lag(10s));
      if (verdict_ && dice.Percent(40)) verdict_ = RunOtherScheduler(world_, AnyGuard(), totals_);
      if (dice.Percent(failover_chance)) FailOver();
    }
  }

  Replica* AnyGuard() {
    if (world_.dice.Percent(world_.faults.failed_requests)) return nullptr;
    return world_.dice.Percent(50) ? leader_ : standby_;
  }

  void Rest() {
    world_.faults = {};
    world_.Trace([] { return "the faults end"; });
    WithdrawOtherNominations(world_.store);
    const Time deadline = timeline_.now() + kLongestUnrest;
    while (verdict_ && !IsAtRest()) {
      Pass(1s);
      if (timeline_.now() > deadline) verdict_ = Fail("no rest: long after the last fault");
    }
    if (verdict_) verdict_ = CheckRest(world_, leader_->engine());
    ++totals_.rests;
    totals_.rests_at_quota +=
        std::ranges::any_of(world_.store.All<api::Reservation>(), IsAtItsQuota);
  }

  bool IsAtRest() const {
    const Time now = timeline_.now();
    return !timeline_.Next() && EngineDue() > now &&
           now >= leader_->last_event() + kQuietBeforeRest &&
           !HasLooseEnds(world_.store, leader_->engine());
  }

  void FailOver() {
    leader_->Stop();
    world_.Trace([] { return "the leader stops"; });
    is_led_ = false;
    Pass(world_.dice.Lag(20s));
    Replica* fresh = &replicas_.emplace_back(world_);
    const bool restarts = world_.dice.Percent(50);
    leader_ = restarts ? fresh : std::exchange(standby_, fresh);
    leader_->Lead();
    is_led_ = true;
    world_.Trace([&] { return restarts ? "a new process leads" : "the standby leads"; });
    ++totals_.failovers;
  }

  void Pass(Duration time) {
    const Time end = timeline_.now() + time;
    while (verdict_ && timeline_.now() < end) {
      const Time next_event = timeline_.Next().value_or(Time::max());
      const Time next_step = EngineDue();
      if (next_event <= timeline_.now()) {
        timeline_.RunNext();
        verdict_ = claims_.verdict();
      } else if (next_step <= timeline_.now()) {
        Step();
      } else {
        if (is_led_ && !timeline_.Next()) Lull();
        timeline_.AdvanceTo(std::min({next_event, next_step, end}));
      }
    }
  }

  void Step() {
    const Decisions decisions = leader_->engine().Step(timeline_.now());
    for (const Decision& decision : decisions) {
      world_.Trace([&] { return "engine  " + Describe(decision); });
      leader_->executor().Carry(decision);
      Count(decision);
    }
    verdict_ = CheckDecisions(world_.store, *leader_, decisions);
    ++totals_.steps;
    if (++steps_ > kMostSteps) verdict_ = Fail("no rest: the engine goes on and on");
    // A step takes time, so events come between any two.
    timeline_.AdvanceTo(timeline_.now() + world_.dice.Lag(2ms));
  }

  void Lull() {
    const int64_t version = world_.store.version();
    if (std::exchange(version_at_lull_, version) == version) return;
    verdict_ = CheckLull(world_.store, leader_->engine());
    ++totals_.lulls;
  }

  void Count(const Decision& decision) {
    const auto* bind = decision.As<Bind>();
    totals_.bindings += bind != nullptr;
    totals_.claims += bind != nullptr && api::Claim::Of(bind->annotations);
    totals_.loans += bind != nullptr && HasBorrowed(leader_->engine().cluster(), *bind->pod);
    totals_.preemptions += decision.As<Preempt>() != nullptr;
    totals_.holds_on_delete += decision.As<StartHold>() != nullptr;
    totals_.shield_pods += decision.As<CreateShieldPod>() != nullptr;
  }

  Time EngineDue() const {
    return is_led_ ? leader_->engine().NextDue().value_or(Time::max()) : Time::max();
  }

  World& world_;
  Timeline& timeline_;
  Totals& totals_;
  ClaimRegister claims_{world_.store};
  Users users_;
  std::list<Replica> replicas_;
  Replica* leader_ = nullptr;
  Replica* standby_ = nullptr;
  bool is_led_ = true;
  int steps_ = 0;
  int64_t version_at_lull_ = 0;
  Result<> verdict_;
};

std::string HowToReplay(uint64_t seed) {
  return fmt::format("Replay it, with a trace: make test-simulation SEEDS={}", seed);
}

// While it lives, a crash names the seed.
class CrashNote {
 public:
  explicit CrashNote(uint64_t seed) {
    text = fmt::format("seed {}: crashed\n{}\n", seed, HowToReplay(seed));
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

Result<> RunSeed(uint64_t seed, bool traced, Totals& totals) {
  const CrashNote note(seed);
  World world(seed, traced);
  if (traced) TraceStore(world);
  StartKubelets(world);
  const Result<> verdict = Run(world, totals).Play();
  if (verdict) return {};
  return Fail("seed {}: {}\n{}", seed, verdict.error().message, HowToReplay(seed));
}

}  // namespace berth::scheduler::simulation
