#include "testing/simulation/other_scheduler.h"

#include <algorithm>

#include "testing/simulation/kubelets.h"
#include "testing/simulation/specimens.h"
#include "testing/simulation/tally.h"
#include "testing/simulation/writes.h"

namespace berth::scheduler::simulation {
namespace {

// The leader may have changed the slot since it was stored.
bool IsKeptBy(const Engine& engine, const LiveSlot& live, Time now) {
  const api::ObjectMeta& meta = live.reservation->meta;
  const Hold* hold = FindHold(engine.cluster(), meta.ns, meta.uid);
  const Hold::Slot* slot = hold != nullptr ? api::Find(hold->slots(), live.slot->id) : nullptr;
  return slot != nullptr && *slot == *live.slot && !slot->gathering && !hold->IsSpent(*slot) &&
         now < Earliest(hold->Expiry(), live.reservation->status.expires_at).value_or(Time::max());
}

// A replica answers only for what its watches have shown it.
Result<> CheckAdmission(const World& world, Replica& replica, const api::Pod& pod,
                        const api::Node& node) {
  if (!replica.watches().AreCurrent()) return {};
  const Tally tally = Tally::Of(world.store, node);
  api::Resources idle;
  for (const LiveSlot& it : tally.slots) {
    if (IsKeptBy(replica.engine(), it, world.timeline.now())) idle += it.idle;
  }
  api::Resources used = idle;
  used += pod.spec->requests;
  for (const api::Pod* it : tally.pods) used += it->spec->requests;
  if (!Exceeds(used, node.allocatable, idle)) return {};
  return Fail("slot to a stranger: the guard admits {} to held room on {}", pod.meta.Key(),
              node.meta.name);
}

std::vector<PodPtr> WaitingForTheOtherScheduler(const Store& store) {
  std::vector<PodPtr> pods;
  std::ranges::copy_if(store.All<api::Pod>(), std::back_inserter(pods), [](const PodPtr& it) {
    return it->spec->scheduler_name == kOtherScheduler && it->node_name.empty();
  });
  return pods;
}

void ReportNoRoom(World& world, api::Pod pod, const std::string& node) {
  pod.not_scheduled = std::make_shared<api::Condition>(
      api::Condition{.type = "PodScheduled", .reason = "Unschedulable"});
  pod.nominated_node = world.dice.Percent(15) ? node : "";
  world.store.Put(std::move(pod));
}

}  // namespace

void WithdrawOtherNominations(Store& store) {
  for (const PodPtr& it : WaitingForTheOtherScheduler(store)) {
    api::Pod pod = *it;
    if (!std::exchange(pod.nominated_node, "").empty()) store.Put(std::move(pod));
  }
}

Result<> RunOtherScheduler(World& world, Replica* replica, Totals& totals) {
  const std::vector<PodPtr> pending = WaitingForTheOtherScheduler(world.store);
  const std::string name = AnyNodeName(world.dice);
  const Ptr<api::Node> node = world.store.Find<api::Node>(name);
  if (pending.empty() || !node) return {};
  const api::Pod& pod = *pending[world.dice.Below(std::ssize(pending))];
  if (!node->allocatable.Without(LoadOn(world.store, name)).Contains(pod.spec->requests)) {
    ReportNoRoom(world, pod, name);
    return {};
  }

  if (replica != nullptr) {
    const api::BindingReview review{pod.meta.ns, pod.meta.name, pod.meta.uid, name};
    const bool is_refused =
        replica->engine().Get<Reservations>().Judge(review, world.timeline.now()).kind ==
        api::Ruling::Kind::kRefuse;
    world.Trace([&] {
      return fmt::format("guard   {} {} on {}", is_refused ? "refuses" : "admits", pod.meta.Key(),
                         name);
    });
    totals.guard_refusals += is_refused ? 1 : 0;
    if (is_refused) return {};
    if (Result<> verdict = CheckAdmission(world, *replica, pod, *node); !verdict) return verdict;
  }
  if (!world.dice.Percent(world.faults.failed_requests)) (void)BindPod(world, pod.meta, name, {});
  return {};
}

}  // namespace berth::scheduler::simulation
