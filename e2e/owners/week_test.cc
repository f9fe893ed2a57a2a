#include <algorithm>
#include <csignal>
#include <iostream>
#include <set>

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/text.h"
#include "e2e/fixture/eventually.h"
#include "e2e/lab/paths.h"
#include "e2e/owners/held_room.h"
#include "e2e/owners/testbed.h"

namespace berth::owners {
namespace {

using testing::HasSubstr;

// Pods and slots take whole CPUs at first. The rest of a node is enough for web's slots to grow and
// for the daemon, but never for a stock pod.
constexpr int kWeekNodes = 4;
constexpr int64_t kNodeMillicores = 6900;
constexpr int kSlots = 6 + 3 + 3;
constexpr int kRoomForStockPods = (kWeekNodes * 6) - kSlots;

constexpr std::string_view kDaemonSet = R"(
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: kube-system}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers:
      - {name: app, image: agent, resources: {requests: {cpu: 300m}}}
)";

constexpr std::string_view kCrumb = R"(
apiVersion: v1
kind: Pod
metadata: {{name: crumb-{0}, namespace: stock, labels: {{app: crumb}}}}
spec:
  nodeSelector: {{kubernetes.io/hostname: {0}}}
  containers:
  - {{name: app, image: stock, resources: {{requests: {{cpu: {1}m}}}}}}
)";

class Week : public testing::Test {
 protected:
  void SetUp() override {
    auto bed = Testbed::Start(kWeekNodes, {.cpu = fmt::format("{}m", kNodeMillicores),
                                           .resources = {{"example.com/gpu", "2"}}});
    ASSERT_TRUE(bed) << bed.error().message;
    bed_ = std::move(*bed);
    pods_.emplace(bed_->admin);
    holds_.emplace(bed_->admin);
    held_room_.emplace(bed_->admin, kNodeMillicores);
  }

  void TearDown() override {
    if (!HasFailure() || !bed_) return;
    std::cerr << Kubectl({"get", "pods", "--all-namespaces", "--output=wide"})
              << Kubectl({"get", "rsv", "--output=yaml"})
              << ReadFile(bed_->site->berth->log()).value_or("");
  }

  std::string Kubectl(const lab::Arguments& arguments, std::string_view input = {}) {
    const Result<std::string> output = bed_->site->cluster->kubectl()(arguments, input);
    EXPECT_TRUE(output) << output.error().message;
    return output.value_or("");
  }

  Objects<api::Pod> PodsOf(std::string_view app, bool (*test)(const api::Pod&) = Runs) {
    return pods_->Where(
        [&](const api::Pod& it) { return api::Get(it.meta.labels, "app") == app && test(it); });
  }

  std::string Running() {
    return fmt::format("web {}, db {}, train {}", PodsOf("web").size(), PodsOf("db").size(),
                       PodsOf("train").size());
  }

  // Such as "db 2/3 Ready": the slots that are claimed, and held.
  std::string Holds() {
    std::set<std::string> lines;
    for (const auto& it : holds_->Where([](const auto&) { return true; })) {
      const api::Condition* ready = api::FindCondition(it->status.conditions, "Ready");
      lines.insert(fmt::format("{} {}/{} {}", it->meta.name, it->status.claimed, it->status.held,
                               ready == nullptr  ? ""
                               : ready->IsTrue() ? "Ready"
                                                 : ready->message));
    }
    return Join(std::vector(lines.begin(), lines.end()), ", ");
  }

  std::set<std::string> NodesWithIdleSlots() {
    std::set<std::string> nodes;
    for (const auto& it : holds_->Where([](const auto&) { return true; })) {
      for (size_t i = 0; i < it->status.slots.size(); ++i) {
        if (it->status.usage[i].pods == 0) nodes.insert(it->status.slots[i].node);
      }
    }
    return nodes;
  }

  void AwaitAnOrdinaryDay() {
    ASSERT_EVENTUALLY(Running() + "; " + Holds(),
                      "web 3, db 2, train 1; db 2/3 Ready, train 1/3 Ready, web 3/6 Ready");
    ASSERT_EVENTUALLY(PodsOf("stock", Waits).size(), testing::Ge(4));
  }

  void AwaitTheEndOf(const api::Pod& pod) {
    const auto is_it = [&](const api::Pod& it) { return it.meta.uid == pod.meta.uid && Runs(it); };
    ASSERT_EVENTUALLY(pods_->Where(is_it).size(), 0);
  }

  void ReserveAndFillTheCluster() {
    Kubectl({"create", "--filename", lab::SourcePath("e2e/owners/week.yaml")});
    ASSERT_EVENTUALLY(Running(), "web 3, db 2, train 1");
    for (const auto& [workload, count] :
         {std::pair("deploy/web", 3), {"sts/db", 1}, {"job/train", 2}}) {
      const Result<std::string> held = lab::OutputOf(bed_->Reserve("default", workload, count));
      ASSERT_TRUE(held) << held.error().message;
    }
    Kubectl({"scale", "--namespace=stock", "deploy/stock",
             fmt::format("--replicas={}", kRoomForStockPods + 6)});
    ASSERT_EVENTUALLY(PodsOf("stock").size(), kRoomForStockPods);
  }

  void AwaitRollouts() {
    Kubectl({"rollout", "status", "deploy/web", "--timeout=90s"});
    Kubectl({"rollout", "status", "sts/db", "--timeout=90s"});
  }

  void RollOut() {
    Kubectl({"rollout", "restart", "deploy/web", "sts/db"});
    AwaitRollouts();
  }

  void GrowARequest() {
    Kubectl({"set", "resources", "deploy/web", "--requests=cpu=1100m"});
    AwaitRollouts();
    ASSERT_EVENTUALLY(Kubectl({"get", "rsv/web", "--output=jsonpath={..resources.cpu}"}), "1100m");
  }

  void FailPods() {
    for (const std::string_view app : {"train", "web", "db"}) {
      const auto pod = PodsOf(app).at(0);
      Kubectl({"patch", "pod", pod->meta.name, "--subresource=status",
               R"(--patch={"status": {"phase": "Failed"}})"});
      AwaitTheEndOf(*pod);
    }
  }

  // Its db pod must run elsewhere while the node is closed.
  void DrainANode() {
    const std::string node = PodsOf("db").at(0)->node_name;
    Kubectl({"drain", node, "--ignore-daemonsets", "--timeout=90s"});
    const auto stays = [&](const api::Pod& it) {
      return it.node_name == node && it.meta.labels.contains("app") && TakesRoom(it);
    };
    ASSERT_EVENTUALLY(pods_->Where(stays).size(), 0);
    ASSERT_EVENTUALLY(PodsOf("db").size(), 2);
    Kubectl({"uncordon", node});
    ASSERT_EVENTUALLY(PodsOf("stock").size(), kRoomForStockPods);
  }

  void TaintANodeForAWhile() {
    const std::string node = *NodesWithIdleSlots().begin();
    Kubectl({"taint", "node", node, "repair:NoSchedule"});
    ASSERT_EVENTUALLY(Kubectl({"get", "rsv", "--output=jsonpath={..unsuitableSince}"}),
                      testing::Ne(""));
    Kubectl({"taint", "node", node, "repair-"});
  }

  // Small stock pods, that leave no CPU free at all.
  void TakeUpTheSlack() {
    for (int i = 1; i <= kWeekNodes; ++i) {
      const std::string node = fmt::format("node-{}", i);
      int64_t free = kNodeMillicores -
                     (1000 * std::ranges::count(PodsOf("stock"), node, &api::Pod::node_name));
      for (const auto& hold : holds_->Where([](const auto&) { return true; })) {
        for (const api::Reservation::Slot& slot : hold->status.slots)
          free -= slot.node == node ? slot.size[api::kCpu] : 0;
      }
      Kubectl({"create", "--filename=-"}, fmt::format(kCrumb, node, free));
    }
    ASSERT_EVENTUALLY(PodsOf("crumb").size(), kWeekNodes);
  }

  // Idle slots give the daemon its room, and get that back when the small pods end.
  void AddADaemonSet() {
    ASSERT_NO_FATAL_FAILURE(TakeUpTheSlack());
    const std::set<std::string> nodes = NodesWithIdleSlots();
    Kubectl({"create", "--filename=-"}, kDaemonSet);
    const auto is_there = [&](const auto& it) { return nodes.contains(it->node_name); };
    ASSERT_EVENTUALLY(std::ranges::count_if(PodsOf("agent"), is_there), std::ssize(nodes));
    ASSERT_EVENTUALLY(Holds(), HasSubstr("only part of their room"));
    Kubectl({"delete", "--namespace=stock", "pods", "--selector=app=crumb"});
    ASSERT_EVENTUALLY(PodsOf("agent").size(), kWeekNodes);
  }

  void FailOver() {
    const lab::ControlPlane& cluster = *bed_->site->cluster;
    auto standby =
        lab::Berth::Start(cluster, {"--journal=" + (cluster.files() / "standby.db").string()});
    ASSERT_TRUE(standby) << standby.error().message;
    bed_->site->berth->process().Signal(SIGKILL);
    bed_->site->berth = std::move(*standby);
    ASSERT_EVENTUALLY(bed_->site->berth->HttpGet("/metrics").value_or(""),
                      HasSubstr("\nberth_leader 1"));
    RollOut();
  }

  void ScaleIntoTheHeadroom() {
    Kubectl({"scale", "deploy/web", "--replicas=6"});
    Kubectl({"scale", "sts/db", "--replicas=3"});
    Kubectl({"patch", "job/train", R"(--patch={"spec": {"parallelism": 3}})"});
    EXPECT_EVENTUALLY(Running() + "; " + Holds(),
                      "web 6, db 3, train 3; db 3/3 Ready, train 3/3 Ready, web 6/6 Ready");
  }

  void Live() {
    using Day = std::pair<const char*, void (Week::*)()>;
    for (const auto& [name, day] :
         {Day("the start", &Week::ReserveAndFillTheCluster), Day("rollouts", &Week::RollOut),
          Day("a grown request", &Week::GrowARequest), Day("failed pods", &Week::FailPods),
          Day("a drain", &Week::DrainANode), Day("a passing taint", &Week::TaintANodeForAWhile),
          Day("a new DaemonSet", &Week::AddADaemonSet), Day("a failover", &Week::FailOver)}) {
      SCOPED_TRACE(name);
      (this->*day)();
      if (!HasFailure()) AwaitAnOrdinaryDay();
      if (HasFailure()) return;
    }
    ScaleIntoTheHeadroom();
  }

  std::unique_ptr<Testbed> bed_;
  std::optional<Observer<api::Pod>> pods_;
  std::optional<Observer<api::Reservation>> holds_;
  std::optional<HeldRoom> held_room_;
};

TEST_F(Week, LeavesEachWorkloadItsHeadroomAndStockPodsNoneOfIt) {
  Live();
  EXPECT_THAT(held_room_->Trespasses(), testing::IsEmpty());
  EXPECT_EQ(held_room_->most_stock_pods(), kRoomForStockPods);
  EXPECT_GE(held_room_->stock_bindings(), kRoomForStockPods);
}

}  // namespace
}  // namespace berth::owners
