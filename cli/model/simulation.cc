#include "cli/model/simulation.h"

#include "api/gang.h"
#include "controllers/profile/plan.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/devices/devices.h"
#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/framework/pacing.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/reservations.h"

namespace berth::cli {
namespace {

// Long enough for two back-offs, which is as long as a plugin waits for a lagging watch.
constexpr Duration kSimulatedPatience = std::chrono::seconds(4);

// The schedulerNames of pods that wait but are not to be scheduled. Only one of Berth's shares its
// use of a quota with the slot that it owns.
constexpr const char* kBystanderOfBerth = "<berth>";
constexpr const char* kOtherBystander = "<other>";

scheduler::ProfilePtr StockProfile(std::string_view name) {
  return scheduler::ParseProfile(std::string(name), R"(
      {"plugins": {"multiPoint": {"disabled": [
        {"name": "Reservation"}, {"name": "NodeBandwidthFit"}, {"name": "Offers"},
        {"name": "Coscheduling"}, {"name": "Titus"}, {"name": "Backfill"}, {"name": "Lending"}]}}})")
      .value();
}

// A pod with a shield's label, as the engine is to see it. Null if it is to take no room.
scheduler::PodPtr InPlaceOfShieldPod(api::Pod pod, const SimulationInput& input,
                                     Simulation::Holds holds) {
  if (pod.meta.ns != input.berth.ns) {
    pod.meta.labels.erase(std::string(api::ShieldPod::kShieldLabel));  // Anybody can copy a label.
  } else {
    if (pod.node_name.empty()) pod.node_name = pod.nominated_node;  // A marker.
    if (holds != Simulation::Holds::kAsShieldsStand || pod.node_name.empty()) return nullptr;
  }
  return std::make_shared<const api::Pod>(std::move(pod));
}

bool IsAShieldClaim(const scheduler::AnyObject& object, const SimulationInput& input) {
  return object.As<api::ResourceClaim>() && object.meta.ns == input.berth.ns &&
         object.meta.labels.contains(api::ShieldPod::kShieldLabel);
}

// The engine would end a gang's Reservations at once, as it sees no pod wait for them until
// Schedule. Without their label they keep the room, as any group does.
Snapshot::Shelf<api::Reservation> WithoutGangLabels(Snapshot::Shelf<api::Reservation> all) {
  for (scheduler::ReservationPtr& it : all | std::views::values) {
    if (!IsForAGang(*it)) continue;
    const auto plain = std::make_shared<api::Reservation>(*it);
    plain->meta.labels.erase(std::string(api::kGathersForKey));
    it = plain;
  }
  return all;
}

}  // namespace

Simulation::Simulation(const SimulationInput& input, Evictions evictions, Holds holds,
                       OnProgress on_progress)
    : evictions_(evictions),
      now_(input.now),
      engine_(scheduler::ProgramPlugins(), scheduler::BuiltInProfile()),
      stock_{StockProfile(api::kStockScheduler), StockProfile(api::kGkePackingScheduler)},
      reservations_(WithoutGangLabels(input.snapshot.Of<api::Reservation>())),
      on_progress_(std::move(on_progress)) {
  engine_.Get<scheduler::Reservations>().UseShields("", false);  // LoadPods sees to shield pods.
  scheduler::ShieldPodsOf(engine_.cluster()).are_assumed = true;
  engine_.Apply(input.snapshot.server_version);
  LoadProfiles(input);
  const auto feed = [&](const auto& shelf) {
    for (const auto& object : shelf | std::views::values) engine_.Apply(object);
  };
  for (const scheduler::AnyObject& object : input.snapshot.Lookups()) {
    if (holds == Holds::kAsShieldsStand || !IsAShieldClaim(object, input)) engine_.Apply(object);
  }
  feed(input.snapshot.Of<api::Node>());
  LoadPods(input, holds);
  if (holds == Holds::kAsBerthKeepsThem) feed(reservations_);
  RunUntil(now_);
}

void Simulation::LoadPods(const SimulationInput& input, Holds holds) {
  std::vector<scheduler::PodPtr> pinned;
  for (scheduler::PodPtr pod : input.snapshot.Of<api::Pod>() | std::views::values) {
    if (pod->meta.labels.contains(api::ShieldPod::kShieldLabel))
      pod = InPlaceOfShieldPod(*pod, input, holds);
    if (!pod || (pod->meta.deleted && evictions_ == Evictions::kFinish)) continue;
    if (pod->node_name.empty()) {
      const auto bystander = std::make_shared<api::Pod>(*pod);
      bystander->spec.Edit().scheduler_name =
          Serves(pod->spec->scheduler_name) ? kBystanderOfBerth : kOtherBystander;
      engine_.Apply(bystander, now_);
    } else if (input.applied.contains(pod->meta.uid)) {
      pinned.push_back(pod);
    } else {
      engine_.Apply(pod, now_);
    }
  }

  // No scheduler sees a manifest with a nodeName, but its kubelet may refuse it.
  scheduler::Ledger& ledger = engine_.cluster().ledger;
  for (const scheduler::PodPtr& pod : pinned) {
    const std::optional<scheduler::NodeIndex> node = ledger.nodes().Find(pod->node_name);
    if (node && ledger.HasRoom(*node, ledger.Measure(*pod->spec))) {
      engine_.Apply(pod, now_);
    } else {
      fates_[pod->meta.uid].why_pending =
          fmt::format("its nodeName is {}, which {}", pod->node_name,
                      node ? "has no room for it" : "doesn't exist");
    }
  }
}

void Simulation::LoadProfiles(const SimulationInput& input) {
  for (const scheduler::ProfilePtr& it : stock_) engine_.Apply(it, now_);
  for (const auto& stored : input.snapshot.Of<api::SchedulerProfile>() | std::views::values) {
    if (auto running = profile::PlanProfile(*stored, now_).running) engine_.Apply(running, now_);
  }
  for (const scheduler::ProfilePtr& it : input.configuration.profiles) engine_.Apply(it, now_);

  for (const scheduler::ExtenderConfig& it : input.configuration.extenders) {
    engine_.cluster().extenders.push_back(
        {.managed_resources = it.managed_resources});  // No calls.
  }

  // The engine places kube-scheduler's pods here, but must not take them for Berth's.
  auto& ours = engine_.cluster().scheduler_names;
  for (const scheduler::ProfilePtr& it : stock_) {
    if (!Serves(it->name)) ours.erase(it->name);
  }
  ours.insert(kBystanderOfBerth);
}

api::Pod Simulation::WithItsDevices(const api::Pod& pod) {
  auto counted = std::make_shared<const api::Pod>(pod);
  engine_.Get<scheduler::devices::Devices>().Amend(counted);
  return *counted;
}

bool Simulation::Serves(const std::string& scheduler_name) const {
  const scheduler::Profile* rules = &RulesOf(scheduler_name);
  return std::ranges::none_of(stock_, [&](const auto& it) { return it.get() == rules; });
}

const scheduler::Profile& Simulation::RulesOf(const std::string& scheduler_name) const {
  const scheduler::ProfilePtr* profile = api::Find(engine_.profiles(), scheduler_name);
  return profile != nullptr ? **profile : *stock_.front();
}

void Simulation::Schedule(const std::vector<scheduler::PodPtr>& pods) {
  pods_given_ += pods.size();
  for (const scheduler::PodPtr& pod : pods) engine_.Apply(pod, now_);
  RunUntil(now_);
  if (engine_.queue().CountIn(scheduler::QueuedPod::State::kDelayed) > 0) {
    RunUntil(now_ + kSimulatedPatience);
  }
}

void Simulation::AdvanceTo(Time time) {
  now_ = std::max(now_, time);
  // Were they only told to go now, they would seem overdue, and bookings would leave their nodes.
  const scheduler::Cluster& cluster = engine_.cluster();
  std::vector<scheduler::PodPtr> gone;
  for (const scheduler::NodeIndex node : scheduler::FeasibleNodes(cluster.nodes()).Survivors()) {
    for (const scheduler::Transient& it : scheduler::CalendarOf(cluster).PageOf(node).pods) {
      if (it.EnforcedEnd().value_or(scheduler::kNever) <= now_) gone.push_back(it.resident->pod);
    }
  }
  for (const scheduler::PodPtr& pod : gone) engine_.Remove(*pod);
  RunUntil(now_);
}

// It goes on for as long as the engine has only put work off for a moment.
void Simulation::RunUntil(Time end) {
  const auto is_in_reach = [&](Time due) {
    return due <= std::max(end, now_ + scheduler::kLongestPauseOfAPass);
  };
  for (auto due = engine_.NextDue(); due && is_in_reach(*due); due = engine_.NextDue()) {
    now_ = std::max(now_, *due);
    for (const scheduler::Decision& decision : engine_.Step(now_)) {
      decision
          .Visit<scheduler::Bind, scheduler::PatchObjects, scheduler::Preempt, scheduler::EvictPod,
                 scheduler::ReportUnscheduled, scheduler::StoreReservation, scheduler::StartHold>(
              [this](const auto& it) { Carry(it); });
    }
    if (on_progress_) ShowProgress();
  }
}

void Simulation::ShowProgress() const {
  if (pods_given_ == 0) return on_progress_("Reservations tried", reviews_, reservations_.size());
  const auto untried = engine_.queue().CountIn(scheduler::QueuedPod::State::kActive);
  on_progress_("pods tried", pods_given_ - untried, pods_given_);
}

std::string Simulation::LenderOf(const api::Pod& pod) const {
  const scheduler::Hold* lender = scheduler::CalendarOf(engine_.cluster())
                                      .PageOf(pod.node_name)
                                      .FindHold(scheduler::Stay::Of(pod.meta.annotations).lender);
  return lender != nullptr ? lender->meta().Key() : "";
}

void Simulation::Carry(const scheduler::Bind& bind) {
  const auto pod = std::make_shared<api::Pod>(*bind.pod);
  pod->node_name = bind.node;
  for (const auto& [key, value] : bind.annotations) pod->meta.annotations[key] = value;
  engine_.BindSucceeded(pod->meta.uid);
  engine_.Apply(pod, now_);
  fates_[pod->meta.uid] = {
      .node = bind.node,
      .reservation = api::Claim::Of(bind.annotations).value_or(api::Claim()).reservation_name,
      .lender = LenderOf(*pod),
      .ends_at = scheduler::Stay::Of(bind.annotations).until};
}

void Simulation::Carry(const scheduler::EvictPod& eviction) {
  if (evictions_ == Evictions::kIgnore) return;
  const std::string lender = LenderOf(*eviction.pod);
  fates_[eviction.pod->meta.uid] = {.evicted_for =
                                        lender.empty() ? "its end" : "Reservation " + lender};
  engine_.Remove(*eviction.pod);
}

void Simulation::Carry(const scheduler::PatchObjects& request) {
  for (const scheduler::AnyObject& object : request.outcome) engine_.Apply(object);
}

void Simulation::Carry(const scheduler::Preempt& preemption) {
  if (evictions_ == Evictions::kIgnore) return;
  for (const scheduler::Preempt::Victim& victim : preemption.victims) {
    fates_[victim.pod->meta.uid] = {.evicted_for = preemption.Preemptor()};
    engine_.Remove(*victim.pod);
  }
}

void Simulation::Carry(const scheduler::ReportUnscheduled& report) {
  fates_[report.pod->meta.uid].why_pending = report.condition.message;
}

void Simulation::Carry(const scheduler::StoreReservation& store) {
  ++reviews_;
  auto* stored = api::Find(reservations_, store.key);
  if (stored == nullptr) return;
  auto status = engine_.Get<scheduler::Reservations>().StartStatusWrite(
      (*stored)->meta, now_, scheduler::WriteFor::kAnyDifference);
  if (!status) return;
  const auto written = std::make_shared<api::Reservation>(**stored);
  written->status = std::move(*status);
  written->meta.resource_version = written->meta.resource_version == "a" ? "b" : "a";
  engine_.Apply(*stored = written);
}

}  // namespace berth::cli
