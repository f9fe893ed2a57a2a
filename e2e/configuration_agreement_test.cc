// Gives the same files to `berth validate` and to the real kube-scheduler.

#include <cstdlib>

#include <gtest/gtest.h>

#include "e2e/lab/paths.h"
#include "e2e/lab/port.h"
#include "e2e/lab/process.h"
#include "e2e/lab/scratch.h"
#include "e2e/lab/version.h"

namespace berth::e2e {
namespace {

class ConfigurationAgreement : public testing::Test {
 protected:
  static std::string File(std::string_view fields, std::string_view version = "v1",
                          std::string_view kind = "KubeSchedulerConfiguration") {
    return fmt::format("apiVersion: kubescheduler.config.k8s.io/{}\nkind: {}\n{}\n", version, kind,
                       fields);
  }
  static std::string Profile(std::string_view fields) {
    return File(fmt::format("profiles: [{{schedulerName: mine, {}}}]", fields));
  }
  static std::string At(std::string_view point, std::string_view set) {
    return Profile(fmt::format("plugins: {{{}: {{{}}}}}", point, set));
  }
  static std::string Args(std::string_view plugin, std::string_view args) {
    return Profile(fmt::format("pluginConfig: [{{name: {}, args: {{{}}}}}]", plugin, args));
  }
  static std::string Strategy(std::string_view fields) {
    return Args("NodeResourcesFit", fmt::format("scoringStrategy: {{{}}}", fields));
  }
  static std::string Shape(std::string_view points) {
    return Strategy(fmt::format(
        "type: RequestedToCapacityRatio, requestedToCapacityRatio: {{shape: [{}]}}", points));
  }
  static std::string Spread(std::string_view fields) {
    return Args("PodTopologySpread",
                fmt::format("defaultingType: List, defaultConstraints: [{{topologyKey: zone, "
                            "whenUnsatisfiable: ScheduleAnyway, {}}}]",
                            fields));
  }

  struct Accepts {
    bool berth;
    bool kube_scheduler;
  };

  // kube-scheduler builds its profiles, writes them out and exits. Nothing listens at its master.
  void Expect(Accepts accepts, const std::vector<std::string>& texts) const {
    for (const std::string& text : texts) {
      const std::string file = scratch_->Write("config.yaml", text).value();
      const lab::Output ours =
          lab::RunCommand({lab::BerthBinary(), "validate", "-f", file}).value();
      EXPECT_EQ(ours.exit_code, accepts.berth ? 0 : 1) << text << ours.err;
      const lab::Output theirs =
          lab::RunCommand({lab::KubernetesAssets().value() / "kube-scheduler", "--config=" + file,
                           "--secure-port=0", "--master=" + master_,
                           "--write-config-to=" + file + ".out"})
              .value();
      EXPECT_EQ(theirs.exit_code == 0, accepts.kube_scheduler) << text << theirs.err;
    }
  }

 private:
  std::unique_ptr<lab::Scratch> scratch_ = lab::Scratch::Create().value();
  std::string master_ = fmt::format("http://127.0.0.1:{}", lab::FreePort());
};

TEST_F(ConfigurationAgreement, BothAccept) {
  Expect({.berth = true, .kube_scheduler = true},
         {
             File(""),
             File("profiles: [{}]"),
             File("profiles: [{schedulerName: a}, {schedulerName: b}]"),
             File("parallelism: 1\npercentageOfNodesToScore: 50\nenableProfiling: false"),
             File("podInitialBackoffSeconds: 20\npodMaxBackoffSeconds: 20"),
             File("clientConnection: {qps: 0.5, burst: 0, contentType: application/json}"),
             File("leaderElection: {leaseDuration: 1m, renewDeadline: 40s, retryPeriod: 0s}"),
             File("leaderElection: {leaderElect: false, leaseDuration: 1s, resourceLock: other}"),
             File("extenders: []\ndelayCacheUntilActive: true"),
             Profile("percentageOfNodesToScore: 100, plugins: null"),
             At("multiPoint", "enabled: [{name: TaintToleration, weight: 9}]"),
             At("multiPoint", "disabled: [{name: NodePorts}], enabled: [{name: NodePorts}]"),
             At("multiPoint",
                "disabled: [{name: '*'}], enabled: [{name: PrioritySort}, {name: DefaultBinder}]"),
             At("multiPoint", "disabled: [{name: Unheard}, {name: EBSLimits}]"),
             At("score", "disabled: [{name: '*'}]"),
             At("score", "enabled: [{name: ImageLocality, weight: 0}, {name: NodeAffinity}]"),
             At("postFilter", "disabled: [{name: DefaultPreemption}]"),
             At("preEnqueue", "enabled: [{name: SchedulingGates}]"),
             At("queueSort", "enabled: [{name: PrioritySort}]"),
             Args("Unheard", "a: 1"),
             Args("NodePorts", "a: 1"),
             Args("DefaultPreemption", "minCandidateNodesPercentage: 0"),
             Args("DynamicResources", "filterTimeout: 0s"),
             Args("InterPodAffinity", "kind: InterPodAffinityArgs, hardPodAffinityWeight: 0"),
             Args("NodeAffinity",
                  "addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                  "{nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}"),
             Args("NodeResourcesBalancedAllocation", "resources: [{name: cpu}, {name: a.b/c}]"),
             Args("NodeResourcesFit", "ignoredResources: [a.b/c], ignoredResourceGroups: [a.b]"),
             Args("VolumeBinding", "bindTimeoutSeconds: 0"),
             Strategy("type: MostAllocated, resources: [{name: cpu, weight: 0}]"),
             Shape("{utilization: 0, score: 0}, {utilization: 100, score: 10}"),
             Spread("maxSkew: 1"),
         });
}

TEST_F(ConfigurationAgreement, BothRefuseABadFile) {
  Expect({.berth = false, .kube_scheduler = false},
         {
             "kind: KubeSchedulerConfiguration",
             File("", "v1beta3"),
             File("", "v1", "Policy"),
             File("Profiles: []"),
             File("metadata: {name: a}"),
             File("healthzBindAddress: ''"),
             File("parallelism: 1\nparallelism: 2"),
             File("parallelism: 0"),
             File("percentageOfNodesToScore: 101"),
             File("podInitialBackoffSeconds: 0"),
             File("podInitialBackoffSeconds: 11"),
             File("enableProfiling: 'true'"),
             File("clientConnection: {burst: -1}"),
             File("clientConnection: {qps: '5'}"),
             File("leaderElection: {leaseDuration: 10s}"),
             File("leaderElection: {retryPeriod: 2}"),
             File("leaderElection: {resourceLock: endpoints}"),
             File("profiles: [{schedulerName: ''}]"),
             File("profiles: [{schedulerName: a}, {}]"),
             File("profiles: [{schedulerName: a}, {schedulerName: a}]"),
         });
}

TEST_F(ConfigurationAgreement, BothRefuseABadProfile) {
  Expect(
      {.berth = false, .kube_scheduler = false},
      {
          Profile("percentageOfNodesToScore: -1"),
          Profile("pluginConfig: [{name: NodeAffinity}, {name: NodeAffinity}]"),
          At("unreserve", "enabled: []"),
          At("multiPoint", "disabled: [{name: '*'}]"),
          At("filter", "enabled: [{name: Unheard}]"),
          At("filter", "enabled: [{name: NodePorts}, {name: NodePorts}]"),
          At("score", "enabled: [{name: NodePorts}]"),
          At("score", "enabled: [{name: NodeAffinity, weight: -1}]"),
          At("queueSort", "disabled: [{name: '*'}]"),
          At("bind", "disabled: [{name: DefaultBinder}]"),
          Args("DefaultPreemption", "minCandidateNodesPercentage: 0, minCandidateNodesAbsolute: 0"),
          Args("DefaultPreemption", "minCandidateNodesPercentage: 101"),
          Args("InterPodAffinity", "hardPodAffinityWeight: 101"),
          Args("InterPodAffinity", "hardPodAffinityWeight: '1'"),
          Args("InterPodAffinity", "kind: NodeAffinityArgs"),
          Args("InterPodAffinity", "apiVersion: kubescheduler.config.k8s.io/v1beta3"),
          Args("NodeAffinity",
               "addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
               "{nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}"),
          Args("NodeResourcesBalancedAllocation", "resources: [{name: cpu, weight: 2}]"),
          Args("NodeResourcesBalancedAllocation", "resources: [{name: cpu}, {name: cpu}]"),
          Args("NodeResourcesFit", "ScoringStrategy: {type: MostAllocated}"),
          Args("NodeResourcesFit", "ignoredResourceGroups: [a.b/c]"),
          Args("VolumeBinding", "bindTimeoutSeconds: -1"),
          Args("VolumeBinding", "shape: [{utilization: 0, score: 0}]"),
          Strategy("resources: [{name: cpu}]"),
          Strategy("type: Balanced"),
          Strategy("type: MostAllocated, resources: [{name: cpu, weight: 101}]"),
          Strategy("type: RequestedToCapacityRatio"),
          Shape(""),
          Shape("{utilization: 0, score: 11}"),
          Shape("{utilization: 5, score: 0}, {utilization: 5, score: 1}"),
          Spread("maxSkew: 0"),
          Spread("maxSkew: 1, labelSelector: {matchLabels: {a: b}}"),
      });
}

TEST_F(ConfigurationAgreement, BothJudgeExtendersAlike) {
  const auto with = [](std::string_view first, std::string_view second = "") {
    return File(
        fmt::format("extenders: [{{urlPrefix: 'http://127.0.0.1:1', {}}}, "
                    "{{urlPrefix: 'https://127.0.0.1:1/x/', {}}}]",
                    first, second));
  };
  const std::string gadgets =
      "managedResources: [{name: example.com/gadget, ignoredByScheduler: true}]";
  Expect({.berth = true, .kube_scheduler = true},
         {with("filterVerb: filter, httpTimeout: 1m30s, ignorable: true", gadgets),
          with("prioritizeVerb: score, weight: 2", "bindVerb: bind, weight: 0"),
          with("", "enableHTTPS: true, tlsConfig: {insecure: true, serverName: x}")});
  Expect({.berth = false, .kube_scheduler = false},
         {with("prioritizeVerb: score"), with("bindVerb: a", "bindVerb: b"), with(gadgets, gadgets),
          with("managedResources: [{name: cpu}]"), with("httpTimeout: soon"), with("filter: x"),
          with("tlsConfig: {caData: '%%'}")});
}

// docs/configuration.md lists these.
TEST_F(ConfigurationAgreement, BothRefuseWhatOlderVersionsTook) {
  if (lab::IsOlderKubernetes()) GTEST_SKIP() << "Berth follows 1.34";
  Expect({.berth = false, .kube_scheduler = false},
         {At("multiPoint", "enabled: [{name: EBSLimits}]"),
          Args("DynamicResources", "filterTimeout: -1s")});
}

TEST_F(ConfigurationAgreement, TheyDifferOnlyOnPurpose) {
  Expect({.berth = false, .kube_scheduler = true},
         {
             File("extenders: [{urlPrefix: 'not a URL', filterVerb: filter}]"),
             Args("NodeBandwidthFit", "nodeBandwidth: fast"),
             Profile("plugins: {multiPoint: {disabled: [{name: NodeResourcesFit}]}}, pluginConfig: "
                     "[{name: NodeResourcesFit, args: {scoringStrategy: {type: Balanced}}}]"),
             Strategy("type: MostAllocated, resources: [{name: 'not a name'}]"),
         });
  Expect({.berth = true, .kube_scheduler = false},
         {
             At("score", "enabled: [{name: NodeBandwidthFit}]"),
             File("clientConnection: {kubeconfig: /no/such/file}"),
             File("profiles: [{schedulerName: a}, {schedulerName: b, plugins: {queueSort: "
                  "{enabled: [{name: PrioritySort}]}}}]"),
         });
}

}  // namespace
}  // namespace berth::e2e
