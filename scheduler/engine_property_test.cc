// Random histories of nodes, pods, Reservations, shields, lost writes, time and restarts. A failure
// prints the shortest history that shows it; RC_PARAMS="seed=N max_success=M" picks others.

#include <cstdlib>
#include <ranges>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "scheduler/testing/rig.h"

namespace berth::scheduler {
namespace {

using testing::Rig;

// Three numbers: what happens, to which object, and how much of it.
using Happening = std::tuple<int, int, int>;

constexpr const char* kNotReady =
    "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}";
const std::map<std::string, std::string> kKindsOfHold = {
    {"hold-0", "reuse: Pool, placement: {tolerations: [{key: node.kubernetes.io/not-ready}]}"},
    {"hold-1", "priorityClassName: high, preemptionPolicy: PreemptLowerPriority"},
    {"hold-2", "leadTime: 1h, minCount: 2"}};

class History {
 public:
  History() { rig.Set(testing::MakeObject<api::PriorityClass>("high", "value: 9")); }

  void Play(const Happening& happening) {
    const auto [what, which, size] = happening;
    const std::string node = fmt::format("node-{}", which % 3);
    const std::string hold = fmt::format("hold-{}", which % 3);
    const std::string cpu = fmt::format("cpu: {}", 1 + size % 3);
    // clang-format off
    switch (what) {
      case 0: case 1: return SetNode(node, size);
      case 2: return rig.Delete(node);
      case 3: case 4: return SetReservation(hold, size);
      case 5: return rig.Delete(hold);
      case 6: case 7: case 8: return rig.Set(testing::MakeOwner(NewPodName(), cpu));
      case 9: return rig.Set(testing::MakePod(NewPodName(), cpu));
      case 10: return AddForeignPod(node, cpu);
      case 11: case 12: return rig.Delete(fmt::format("pod-{}", pods_made_ - which));
      case 13: return rig.Advance(std::chrono::seconds(size * 5));
      case 14: return rig.Restart();
      case 15: rig.hold_binds = !rig.hold_binds; break;
      case 16: rig.hold_writes = !rig.hold_writes; break;
      case 17: rig.hold_covers = !rig.hold_covers; break;
      case 18: rig.slow_shields = !rig.slow_shields; rig.StopShields(); break;
      case 19: if (!rig.cover_writes.empty()) rig.FinishCoverWrite(); break;
      case 20: return Terminate(fmt::format("pod-{}", pods_made_ - which));
      case 21: return rig.Set(testing::MakePod(NewPodName(), cpu, "metadata: {annotations: {berth.dev/hold: 20s}}"));
      default: if (!rig.binds.empty()) size % 2 == 0 ? rig.FailBind() : rig.FinishBind();
    }
    // clang-format on
    rig.Settle();
  }

  // Lets all that is in flight or backing off finish.
  void Drain() {
    rig.hold_binds = rig.hold_writes = rig.hold_covers = rig.slow_shields = false;
    rig.StopShields();
    rig.Settle();
    rig.Advance(std::chrono::seconds(11));
    rig.Advance(std::chrono::seconds(1));
  }

  // Remembers every claim of a Once slot, and checks that none has had two.
  void CheckClaims() {
    for (const api::Pod& pod : rig.pods | std::views::values) {
      const std::optional<api::Claim> claim = api::Claim::Of(pod.meta.annotations);
      if (!claim) continue;
      RC_ASSERT(pod.meta.labels.contains("app"));
      if (claim->reservation_name == "hold-0") continue;
      RC_ASSERT(spent_on_.try_emplace(claim->ToString(), pod.meta.uid).first->second ==
                pod.meta.uid);
    }
  }

  // Were it otherwise, a kubelet would fail a pod or a shield. Other schedulers can overfill a
  // node, and it can shrink, so those nodes are left out.
  void CheckKubelets() const {
    for (const auto& [name, node] : rig.nodes) {
      if (overfilled_.contains(name)) continue;
      int64_t admitted = 0;
      for (const api::Pod& pod : rig.pods | std::views::values) {
        if (pod.node_name() == name) admitted += pod.spec.requests["cpu"];
      }
      for (const api::Cover& it : rig.covers | std::views::values) {
        if (it.role == api::Cover::Role::kShield && it.node == name) admitted += it.size["cpu"];
      }
      RC_ASSERT(admitted <= node.allocatable["cpu"]);
    }
  }

  Rig rig{/*shields=*/true};

 private:
  std::string NewPodName() { return fmt::format("pod-{}", ++pods_made_); }

  void Terminate(const std::string& pod) {
    if (rig.pods.contains(pod) && !rig.NodeOf(pod).empty()) rig.Terminate(pod);
  }

  void SetNode(const std::string& name, int size) {
    if (std::exchange(sizes_[name], size) > size) overfilled_.insert(name);
    rig.Set(testing::MakeNode(name, fmt::format("cpu: {}", 3 + size),
                              size == 7   ? "spec: {unschedulable: true}"
                              : size == 6 ? kNotReady
                                          : ""));
  }

  void SetReservation(const std::string& name, int size) {
    api::Reservation reservation = testing::MakeReservation(
        name, fmt::format("cpu: {}", 1 + size % 3),
        fmt::format("count: {}, ttl: 2m, {}", size % 4, kKindsOfHold.at(name)));
    const api::Reservation* old = api::Find(rig.reservations, name);
    reservation.meta.uid = old != nullptr ? old->meta.uid : NewPodName();
    rig.Set(reservation);
  }

  void AddForeignPod(const std::string& node, const std::string& cpu) {
    overfilled_.insert(node);
    rig.Set(testing::MakePod(NewPodName(), cpu,
                             "spec: {schedulerName: other, nodeName: " + node + "}"));
  }

  int pods_made_ = 0;
  std::map<std::string, int> sizes_;
  std::set<std::string> overfilled_;
  std::map<std::string, std::string> spent_on_;
};

// The design's formula, from the stored objects alone.
int64_t UsedByDefinition(const Rig& rig, const std::string& node) {
  std::map<std::string, int64_t> claimed;
  int64_t used = 0;
  int64_t sought = 0;
  for (const api::Pod& pod : rig.pods | std::views::values) {
    if (pod.node_name() != node) continue;
    used += pod.spec.requests["cpu"];
    claimed[std::string(api::Get(pod.meta.annotations, api::kClaimedKey))] +=
        pod.spec.requests["cpu"];
  }
  for (const api::Reservation& it : rig.reservations | std::views::values) {
    for (const api::Reservation::Slot& slot : it.status.slots) {
      if (slot.node != node || !slot.pod_uid.empty()) continue;
      if (slot.gathering) {
        if (!it.spec.replaces || !rig.pods.contains(it.spec.replaces->name))
          sought += slot.size["cpu"];
        continue;
      }
      const api::Claim claim{it.meta.name, it.meta.uid, slot.id};
      used += std::max<int64_t>(slot.size["cpu"] - claimed[claim.ToString()], 0);
    }
  }
  return used + std::clamp<int64_t>(rig.nodes.at(node).allocatable["cpu"] - used, 0, sought);
}

using Totals = std::map<std::string, std::vector<int64_t>>;

Totals TotalsOf(const Rig& rig) {
  Totals totals;
  for (const std::string& node : rig.nodes | std::views::keys) {
    for (ResourceId id = 0; id <= resource::kMemory; ++id)
      totals[node].push_back(rig.Used(node, id));
  }
  return totals;
}

void ForAnyHistory(const std::function<void(History&)>& check) {
  setenv("RC_PARAMS", "seed=1 max_success=500", /*replace=*/0);
  const auto number = [](int end) { return rc::gen::resize(100, rc::gen::inRange(0, end)); };
  const auto happenings =
      rc::gen::container<std::vector<Happening>>(rc::gen::tuple(number(23), number(6), number(8)));
  EXPECT_TRUE(rc::check([&] {
    History history;
    for (const Happening& happening : *happenings) {
      history.Play(happening);
      history.CheckKubelets();
      history.CheckClaims();
    }
    history.Drain();
    history.CheckClaims();
    check(history);
  }));
}

TEST(AfterAnyHistory, TheLedgerEqualsOneRebuiltFromScratch) {
  ForAnyHistory([](History& history) {
    Rig& rig = history.rig;
    for (const std::string& node : rig.nodes | std::views::keys) {
      RC_ASSERT(rig.Used(node) == UsedByDefinition(rig, node));
    }
    // The new engine tries every pending pod and slot afresh, so this also shows that none had
    // been left waiting although it fitted.
    const Totals before = TotalsOf(rig);
    rig.Restart();
    RC_ASSERT(TotalsOf(rig) == before);
  });
}

TEST(AfterAnyHistory, NoSlotIsHeldBeyondWhatItsNodeHas) {
  ForAnyHistory([](History& history) {
    const Ledger& ledger = history.rig.engine->cluster().ledger;
    for (NodeIndex node = 0; node < ledger.nodes().rows(); ++node) {
      if (ledger.Idle(resource::kCpu)[node] == 0) continue;
      RC_ASSERT(ledger.Used(resource::kCpu)[node] <= ledger.Allocatable(resource::kCpu)[node]);
    }
  });
}

TEST(AfterAnyHistory, EveryIdleSlotIsCoveredAndNoCoverIsLeftOver) {
  ForAnyHistory([](History& history) {
    const Rig& rig = history.rig;
    using Place = std::tuple<std::string, int64_t, std::string>;
    std::map<Place, int64_t> idle;
    for (const api::Reservation& it : rig.reservations | std::views::values) {
      for (size_t i = 0; i < it.status.slots.size(); ++i) {
        const api::Reservation::Slot& slot = it.status.slots[i];
        if (!slot.pod_uid.empty()) continue;
        idle[{it.meta.Key(), slot.id, slot.node}] =
            slot.size.Without(it.status.usage[i].claimed)["cpu"];
      }
    }
    std::map<Place, int64_t> covered;
    for (const api::Cover& it : rig.covers | std::views::values) {
      if (it.role == api::Cover::Role::kPending) continue;
      const Place place{it.reservation, it.slot, it.node};
      RC_ASSERT(idle.contains(place));
      if (it.role == api::Cover::Role::kShield) RC_ASSERT(it.size["cpu"] == idle[place]);
      covered[place] += it.size["cpu"];
    }
    for (const auto& [place, cpu] : idle) RC_ASSERT(covered[place] >= cpu);
  });
}

}  // namespace
}  // namespace berth::scheduler
