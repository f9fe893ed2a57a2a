#include "testing/simulation/calendar_run.h"

#include "testing/simulation/kubelets.h"
#include "testing/simulation/planners.h"
#include "testing/simulation/promise_checks.h"
#include "testing/simulation/rest_checks.h"
#include "testing/simulation/stage.h"
#include "testing/simulation/writes.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int kPlannersDeeds = 120;

constexpr Duration kLongOutage = 20s;
constexpr Duration kLargeSkew = 30s;

class CalendarRun {
 public:
  CalendarRun(World& world, Totals& totals)
      : world_(world),
        totals_(totals),
        planners_(world),
        stage_(world, totals),
        promises_(world, stage_.verdict, totals) {}

  Result<> Play() {
    for (int deeds = 0; deeds < kPlannersDeeds && stage_.verdict; ++deeds) {
      planners_.DoSomething();
      stage_.Pass(Between(0s, 15s));
      RunStockScheduler();
      Disturb();
    }
    StepClockTo({});
    stage_.Pass(2h);
    return stage_.verdict ? CheckNothingIsLeft() : stage_.verdict;
  }

 private:
  Duration Between(Duration least, Duration most) {
    return Duration(world_.dice.Between(least.count(), most.count()));
  }

  void Disturb() {
    const int64_t roll = world_.dice.Below(100);
    const Time now = world_.timeline.now();
    if (roll < 6) {
      stage_.FailOver(Between(0s, kQuickRestart));
      stage_.Pass(kQuickRestart + kSmallSkew);  // Two in a row would be one long outage.
    } else if (roll < 14) {
      StepClockTo(Between(-kSmallSkew, kSmallSkew));
    } else if (roll < 15) {
      const Duration outage = Between(kQuickRestart, kLongOutage);
      promises_.ExcuseUntil(now + outage);
      stage_.FailOver(outage);
    } else if (roll < 16) {
      const Duration while_wrong = Between(0s, 30s);
      promises_.ExcuseUntil(now + while_wrong + kLargeSkew);
      StepClockTo(Between(-kLargeSkew, kLargeSkew));
      stage_.Pass(while_wrong);
      StepClockTo({});
    }
  }

  void StepClockTo(Duration skew) {
    world_.skew = skew;
    world_.Trace([&] { return fmt::format("Berth's clock is off by {} s", Seconds(skew)); });
    ++totals_.clock_steps;
  }

  // It takes all room that it sees, if the guard lets it.
  void RunStockScheduler() {
    for (const PodPtr& pod :
         std::vector(world_.store.All<api::Pod>().begin(), world_.store.All<api::Pod>().end())) {
      if (!pod->node_name.empty() || !api::IsStockScheduler(pod->spec->scheduler_name)) continue;
      for (const Ptr<api::Node>& node : world_.store.All<api::Node>()) {
        if (node->unschedulable || !RoomSeenOn(*node).Contains(pod->spec->requests)) continue;
        const api::BindingReview review{pod->meta.ns, pod->meta.name, pod->meta.uid,
                                        node->meta.name};
        const api::Ruling ruling =
            stage_.leader().engine().Get<Reservations>().Judge(review, world_.BerthsNow());
        totals_.guard_refusals += ruling.kind == api::Ruling::Kind::kRefuse ? 1 : 0;
        if (ruling.kind == api::Ruling::Kind::kAdmit &&
            BindPod(world_, pod->meta, node->meta.name, {}))
          break;
      }
    }
  }

  api::Resources RoomSeenOn(const api::Node& node) const {
    api::Resources load = LoadOn(world_.store, node.meta.name);
    for (const Ptr<api::ShieldPod>& it : world_.store.All<api::ShieldPod>()) {
      if (it->role == api::ShieldPod::Role::kMarker && it->node == node.meta.name && it->stands)
        load += it->size;
    }
    return node.allocatable.Without(load);
  }

  // Every window is over by now.
  Result<> CheckNothingIsLeft() const {
    if (const auto shields = world_.store.All<api::ShieldPod>(); !shields.empty())
      return Fail("wrong shields: {} is left over", shields.front()->meta.name);
    for (const PodPtr& pod : world_.store.All<api::Pod>()) {
      if (!api::Get(pod->meta.annotations, api::kEndsAtKey).empty())
        return Fail("overstayed: {} is still there", pod->meta.Key());
    }
    const Ledger& ledger = stage_.leader().engine().cluster().ledger;
    for (NodeIndex node = 0; node < ledger.nodes().rows(); ++node) {
      if (ledger.Idle(resource::kCpu)[node] != 0)
        return Fail("wrong books: room is still set aside on {}", ledger.nodes().Name(node));
    }
    return CheckLull(world_.store, stage_.leader().engine());
  }

  World& world_;
  Totals& totals_;
  Planners planners_;
  Stage stage_;
  PromiseRegister promises_;
};

}  // namespace

Result<> PlayCalendar(World& world, Totals& totals) { return CalendarRun(world, totals).Play(); }

}  // namespace berth::scheduler::simulation
