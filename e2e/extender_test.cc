// Berth and a second kube-scheduler, with the same file and the same extender.

#include <random>

#include "base/text.h"
#include "e2e/fixture/rival_fixture.h"
#include "e2e/fixture/sample_extender.h"
#include "e2e/lab/port.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Extenders : public RivalTest {
 protected:
  static constexpr std::array kSchedulers = {"berth", "stock"};

  Extenders() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  // `extenders` is YAML, in which {0} stands for the extender's URL. The scores that depend on
  // which pod came first are off.
  void RunBothWith(std::string_view extenders) {
    extender_.emplace(cluster().kubectl());
    const auto file = [&](std::string_view name) {
      const std::string text = fmt::format(R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {{kubeconfig: {}, qps: 1000}}
leaderElection: {{leaderElect: false}}
profiles:
- schedulerName: {}
  plugins: {{score: {{disabled: [{{name: NodeResourcesFit}}, {{name: NodeResourcesBalancedAllocation}}]}}}}
extenders: {})",
                                           cluster().kubeconfig().string(), name,
                                           fmt::format(fmt::runtime(extenders), extender_->url()));
      return "--config=" +
             cluster().files().Write(fmt::format("{}.yaml", name), text).value().string();
    };
    stock_ = cluster().Launch("kube-scheduler", {file("stock"), "--secure-port=0"}).value();
    RestartBerth({file("berth")});
  }

  // One pod for each scheduler, named SCHEDULER-NAME.
  static std::string Twice(std::string_view name, PodOptions pod) {
    std::string both;
    for (const std::string scheduler : kSchedulers) {
      pod.scheduler = scheduler;
      pod.labels = "by: " + scheduler;
      both += Pod(fmt::format("{}-{}", scheduler, name), pod);
    }
    return both;
  }

  std::vector<std::string> Placements(const std::string& scheduler) const {
    const std::string text = Kubectl({"get", "pods", "--selector=by=" + scheduler,
                                      "--output=jsonpath={.items[*].spec.nodeName}"});
    const std::vector<std::string_view> nodes = Split(text, ' ');
    return {nodes.begin(), nodes.end()};
  }

  // "bound", or the reason why not.
  std::string FateOf(const std::string& pod) const {
    if (!NodeOf(pod).empty()) return "bound";
    return Get("pod/" + pod, R"({.status.conditions[?(@.type=="PodScheduled")].reason})");
  }

 private:
  std::optional<SampleExtender> extender_;
  std::unique_ptr<lab::Process> stock_;
};

// The weights are such that no two nodes tie, and that a preference can outweigh an extender.
TEST_F(Extenders, RandomPodsLandWhereKubeSchedulerPutsThem) {
  constexpr int kNodes = 11;
  constexpr int kPods = 300;
  for (int i = 0; i < kNodes; ++i) {
    AddNode(fmt::format("n{}", i),
            {.resources = {{"pods", "600"}}, .labels = {{"third", std::to_string(i % 3)}}});
  }
  ASSERT_NO_FATAL_FAILURE(RunBothWith(R"(
- {{urlPrefix: '{0}/whole', filterVerb: filter, prioritizeVerb: score, weight: 7, httpTimeout: 1m}}
- {{urlPrefix: '{0}/names/', filterVerb: filter, prioritizeVerb: score, weight: 1000, httpTimeout: 1m,
   nodeCacheCapable: true, managedResources: [{{name: example.com/gadget, ignoredByScheduler: true}}]}})"));

  std::minstd_rand dice(14);
  std::string pods;
  for (int i = 0; i < kPods; ++i) {
    PodOptions pod{.annotations = fmt::format("seed: '{}'", dice())};
    if (dice() % 3 == 0) pod.limits = "example.com/gadget: 1";
    if (dice() % 4 == 0) pod.spec = fmt::format("nodeSelector: {{third: '{}'}}, ", dice() % 3);
    if (dice() % 2 == 0) {
      pod.spec += fmt::format(
          "affinity: {{nodeAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: "
          "1, "
          "preference: {{matchExpressions: [{{key: third, operator: In, values: ['{}']}}]}}}}]}}}}",
          dice() % 3);
    }
    pods += Twice(fmt::format("{:03}", i), pod);
  }
  Kubectl({"create", "--filename=-"}, pods);
  ASSERT_EVENTUALLY(Placements("stock").size(), kPods);
  const std::vector<std::string> theirs = Placements("stock");
  EXPECT_EVENTUALLY(Placements("berth"), theirs);
  EXPECT_EQ(std::set(theirs.begin(), theirs.end()).size(), kNodes);
}

TEST_F(Extenders, ErrorsTimeoutsAndIgnorableMeanWhatTheyDoToKubeScheduler) {
  AddNode("n1");
  AddNode("n2");
  ASSERT_NO_FATAL_FAILURE(RunBothWith(R"(
- {{urlPrefix: '{0}/faulty', filterVerb: filter, nodeCacheCapable: true, httpTimeout: 300ms,
   managedResources: [{{name: example.com/strict, ignoredByScheduler: true}}]}}
- {{urlPrefix: '{0}/faulty', filterVerb: filter, nodeCacheCapable: true, httpTimeout: 300ms, ignorable: true,
   managedResources: [{{name: example.com/ignorable, ignoredByScheduler: true}}]}}
- {{urlPrefix: '{0}/faulty', prioritizeVerb: score, weight: 1, nodeCacheCapable: true, httpTimeout: 300ms,
   managedResources: [{{name: example.com/scoring, ignoredByScheduler: true}}]}})"));

  std::map<std::string, std::string> fates;
  std::string pods;
  for (const std::string fault : {"error", "status", "hang", "garbage", "unknown", "empty"}) {
    for (const std::string extender : {"strict", "ignorable", "scoring"}) {
      const std::string name = fmt::format("{}-{}", extender, fault);
      pods += Twice(
          name, {.limits = "example.com/" + extender + ": 1", .annotations = "fault: " + fault});
      fates[name] = extender == "strict" ? "SchedulerError" : "bound";
    }
  }
  fates["strict-empty"] = fates["ignorable-empty"] = "Unschedulable";
  Apply(pods);
  for (const auto& [name, fate] : fates) {
    EXPECT_EVENTUALLY(FateOf("stock-" + name), fate) << name;
    EXPECT_EVENTUALLY(FateOf("berth-" + name), fate) << name;
  }
  EXPECT_THAT(WhyPending("berth-strict-error"), HasSubstr("out of order"));
  EXPECT_THAT(WhyPending("berth-strict-hang"), testing::Not(HasSubstr("secret")));
  EXPECT_THAT(WhyPending("berth-strict-unknown"),
              HasSubstr(R"(node "atlantis", which it was not sent)"));
}

TEST_F(Extenders, OneThatHangsDelaysOnlyItsOwnPods) {
  AddNode("n1");
  ASSERT_NO_FATAL_FAILURE(RunBothWith(R"(
- {{urlPrefix: '{0}/faulty', filterVerb: filter, httpTimeout: 1h,
   managedResources: [{{name: example.com/slow, ignoredByScheduler: true}}]}}
- {{urlPrefix: '{0}', filterVerb: filter,
   managedResources: [{{name: example.com/quick, ignoredByScheduler: true}}]}})"));
  Apply(Twice("stuck", {.limits = "example.com/slow: 1", .annotations = "fault: hang"}) +
        Twice("behind", {.limits = "example.com/slow: 1"}) +
        Twice("quick", {.limits = "example.com/quick: 1"}) + Twice("plain", {}));
  EXPECT_EVENTUALLY(NodeOf("berth-quick") + NodeOf("berth-plain"), "n1n1");
  EXPECT_EQ(NodeOf("berth-stuck") + NodeOf("berth-behind"), "");
}

TEST_F(Extenders, OneThatBindsGetsPastTheGuardAndItsPodClaimsTheSlot) {
  AddNode("n1");
  ASSERT_NO_FATAL_FAILURE(
      RunBothWith("[{{urlPrefix: '{0}', filterVerb: filter, bindVerb: bind, httpTimeout: 1m}}]"));
  Apply(Reservation("launch", "resources: {cpu: 4}, owners: [{pod: owner}]"));
  ASSERT_EVENTUALLY(Ready("launch"), StartsWith("True"));
  AddRival("cpu: 4");
  Apply(Pod("owner", {.requests = "cpu: 4"}));
  ASSERT_EVENTUALLY(NodeOf("owner"), "n1");
  EXPECT_EQ(Get("pod/owner", "{.metadata.annotations.bound-by}"), "extender");
  EXPECT_EVENTUALLY(PhaseOf("rsv/launch"), "Claimed");
  EXPECT_EQ(NodeOf("rival"), "");
}

TEST_F(Extenders, ABinderThatIsDownStopsAPodUnlessItIsIgnorable) {
  AddNode("n1");
  for (const bool ignorable : {false, true}) {
    ASSERT_NO_FATAL_FAILURE(RunBothWith(
        fmt::format("[{{{{urlPrefix: 'http://127.0.0.1:{}', bindVerb: bind, ignorable: {}}}}}]",
                    lab::FreePort(), ignorable)));
    Apply(Twice("pod", {}));
    EXPECT_EVENTUALLY(FateOf("stock-pod"), ignorable ? "bound" : "SchedulerError");
    EXPECT_EVENTUALLY(FateOf("berth-pod"), ignorable ? "bound" : "SchedulerError");
  }
}

TEST_F(Extenders, TheyChooseAmongTheCandidatesForPreemption) {
  Kubectl({"create", "priorityclass", ns(), "--value=10"});
  for (const bool by_uid : {false, true}) {
    ASSERT_NO_FATAL_FAILURE(RunBothWith(fmt::format(
        "[{{{{urlPrefix: '{{0}}', preemptVerb: preempt, nodeCacheCapable: {}}}}}]", by_uid)));
    for (const std::string scheduler : kSchedulers) {
      // Left alone, either scheduler would evict the one pod rather than the two.
      const std::string pair = fmt::format("{}-{}", scheduler, by_uid);
      const std::string selector = fmt::format("nodeSelector: {{pair: {}}}, ", pair);
      for (const std::string node : {"-a", "-b"})
        AddNode(pair + node, {.labels = {{"pair", pair}}});
      Apply(Pod(pair + "-one", {.requests = "cpu: 4", .spec = "nodeName: " + pair + "-a"}) +
            Pod(pair + "-half", {.requests = "cpu: 2", .spec = "nodeName: " + pair + "-b"}) +
            Pod(pair + "-other", {.requests = "cpu: 2", .spec = "nodeName: " + pair + "-b"}));
      Apply(Pod(pair, {.requests = "cpu: 4",
                       .annotations = "spare: " + pair + "-a",
                       .spec = selector + "priorityClassName: " + ns(),
                       .scheduler = scheduler}));
      EXPECT_EVENTUALLY(NodeOf(pair), pair + "-b");
      EXPECT_TRUE(Exists("pod/" + pair + "-one"));
    }
  }
}

}  // namespace
}  // namespace berth::e2e
