#include "testing/simulation/stage.h"

#include <algorithm>

#include "testing/simulation/describe.h"
#include "testing/simulation/group_checks.h"

namespace berth::scheduler::simulation {
namespace {

constexpr int kMostSteps = 200'000;

bool HasToppedUp(const Cluster& cluster, const api::Pod& pod) {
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

}  // namespace

Stage::Stage(World& world, Totals& totals)
    : world_(world), timeline_(world.timeline), totals_(totals) {
  leader_ = &replicas_.emplace_back(world);
  standby_ = &replicas_.emplace_back(world);
  leader_->Lead();
  WatchGroups(world, verdict, totals);
}

void Stage::FailOver(Duration without_a_leader) {
  leader_->Stop();
  world_.Trace([] { return "the leader stops"; });
  is_led_ = false;
  Pass(without_a_leader);
  Replica* fresh = &replicas_.emplace_back(world_);
  const bool restarts = world_.dice.Percent(50);
  leader_ = restarts ? fresh : std::exchange(standby_, fresh);
  leader_->Lead();
  is_led_ = true;
  world_.Trace([&] { return restarts ? "a new process leads" : "the standby leads"; });
  ++totals_.failovers;
}

void Stage::Pass(Duration time) {
  const Time end = timeline_.now() + time;
  while (verdict && timeline_.now() < end) {
    const Time next_event = timeline_.Next().value_or(Time::max());
    const Time next_step = EngineDue();
    if (next_event <= timeline_.now()) {
      timeline_.RunNext();
      if (verdict) verdict = claims_.verdict();
    } else if (next_step <= timeline_.now()) {
      Step();
    } else {
      if (is_led_ && !timeline_.Next() && on_lull) on_lull();
      timeline_.AdvanceTo(std::min({next_event, next_step, end}));
    }
  }
}

void Stage::Step() {
  const Decisions decisions = leader_->engine().Step(world_.BerthsNow());
  for (const Decision& decision : decisions) {
    world_.Trace([&] { return "engine  " + Describe(decision); });
    leader_->executor().Carry(decision);
    Count(decision);
  }
  verdict = CheckDecisions(world_, *leader_, decisions);
  if (verdict) verdict = CheckCounts(leader_->engine().cluster());
  ++totals_.steps;
  if (++steps_ > kMostSteps) verdict = Fail("no rest: the engine goes on and on");
  // A step takes time, so events come between any two.
  timeline_.AdvanceTo(timeline_.now() + world_.dice.Lag(std::chrono::milliseconds(2)));
}

void Stage::Count(const Decision& decision) {
  const auto* bind = decision.As<Bind>();
  totals_.bindings += bind != nullptr;
  totals_.claims += bind != nullptr && api::Claim::Of(bind->annotations);
  totals_.top_ups += bind != nullptr && HasToppedUp(leader_->engine().cluster(), *bind->pod);
  const Stay stay = bind != nullptr ? Stay::Of(bind->annotations) : Stay();
  totals_.borrowers += stay.IsBorrowed();
  totals_.backfilled += stay.until && !stay.IsBorrowed() && !api::Claim::Of(bind->annotations);
  totals_.evictions += decision.As<EvictPod>() != nullptr;
  totals_.preemptions += decision.As<Preempt>() != nullptr;
  totals_.holds_on_delete += decision.As<StartHold>() != nullptr;
  totals_.shield_pods += decision.As<CreateShieldPod>() != nullptr;
}

Time Stage::EngineDue() const {
  const std::optional<Time> due = is_led_ ? leader_->engine().NextDue() : std::nullopt;
  return due ? *due - world_.skew : Time::max();
}

}  // namespace berth::scheduler::simulation
