// Berth's engine and the real kube-scheduler, given the same generated clusters and pods.
//
// DIFFERENTIAL_PODS (360) and DIFFERENTIAL_SEED (1) pick a longer or another run.

#include <deque>

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "api/codec/node.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"
#include "base/text.h"
#include "e2e/differential/oracle.h"
#include "e2e/differential/setting.h"
#include "e2e/lab/version.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/engine.h"
#include "scheduler/volumes/claims.h"
#include "testing/evaluation.h"

namespace berth::differential {
namespace {

// Leaves out what kube-scheduler 1.34 says about resource claims to pods that have none. For a pod
// that it refuses as a whole, that is a stray "not found" in place of the part on preemption.
std::string Comparable(std::string message) {
  RE2::Replace(&message, " no new claims to deallocate,?", "");
  RE2::Replace(&message, R"(^(0/\d+ nodes are available: [^0-9].*?\.) (not found|preemption).*)",
               R"(\1)");
  return message;
}

// Follows one World. After each pod, the engine is told what kube-scheduler did with it.
class Duel {
 public:
  explicit Duel(const World& world)
      : world_(world),
        oracle_(world),
        engine_(scheduler::ProgramPlugins(), scheduler::BuiltInProfile()) {
    engine_.Apply(scheduler::ParseProfile("default-scheduler", world.profile).value(), Now());
    scheduler::CommonKinds::ForEach([&]<typename T>() { Learn<T>(); });
    scheduler::VolumeKinds::ForEach([&]<typename T>() { Learn<T>(); });
    Learn<api::Node>();
    for (const auto& pod : oracle_.List<api::Pod>()) engine_.Apply(pod, Now());
  }

  Outcome Compare(const Object& object) {
    SCOPED_TRACE(object.body);
    oracle_.AwaitDeletions();
    auto pod = Parsed<api::Pod>(oracle_.Create(object));
    const Outcome ours = Decide(pod);
    Outcome theirs = oracle_.Await(pod, ours.victims.size());
    EXPECT_EQ(ours.feasible, theirs.feasible);
    EXPECT_THAT(ours.scores, testing::ContainerEq(theirs.scores));
    EXPECT_EQ(Comparable(ours.message), Comparable(theirs.message));
    EXPECT_EQ(ours.nominated_node, theirs.nominated_node);
    EXPECT_EQ(ours.victims, theirs.victims);
    MoveOn(pod, theirs);
    return theirs;
  }

 private:
  template <typename T>
  void Learn() {
    for (const auto& object : oracle_.List<T>()) engine_.Apply(object);
  }

  // Leaves the engine as it was.
  Outcome Decide(const api::Pod& pod) {
    Outcome outcome;
    const scheduler::Evaluation evaluation =
        scheduler::Evaluate(engine_, pod).value_or(scheduler::Evaluation());
    outcome.feasible = {evaluation.feasible.begin(), evaluation.feasible.end()};
    for (const auto& [plugin, scores] : evaluation.scores) {
      for (size_t i = 0; i < scores.size() && scores.size() > 1; ++i) {
        if (scores[i] != 0)
          outcome.scores[fmt::format("{} on {}", plugin, evaluation.feasible[i])] = scores[i];
      }
    }
    if (!outcome.feasible.empty()) return outcome;

    engine_.Apply(std::make_shared<const api::Pod>(pod), Now());
    scheduler::Decisions decisions;
    while (decisions.empty() && engine_.NextDue()) decisions = engine_.Step(Now());
    for (const scheduler::Decision& decision : decisions) {
      if (const auto* report = decision.As<scheduler::ReportUnscheduled>()) {
        outcome.message = report->condition.message;
        outcome.nominated_node = report->nominated_node;
      } else if (const auto* preemption = decision.As<scheduler::Preempt>()) {
        for (const auto& victim : preemption->victims)
          outcome.victims.insert(victim.pod->meta.Key());
      }
    }
    engine_.Remove(pod);
    return outcome;
  }

  // Old pods make way, so that the cluster stays full enough to refuse some but not all.
  void MoveOn(const api::Pod& pod, const Outcome& outcome) {
    if (pod.node_name.empty()) {
      Delete(pod);
    } else {
      engine_.Apply(std::make_shared<const api::Pod>(pod), Now());
      placed_.push_back(pod);
    }
    if (placed_.size() > world_.most_placed) {
      Delete(placed_.front());
      placed_.pop_front();
    }
    if (!pod.spec->volumes.claims.empty()) {
      Learn<api::PersistentVolume>();
      Learn<api::PersistentVolumeClaim>();
    }
    if (outcome.victims.empty()) return;
    for (const auto& other : oracle_.List<api::Pod>()) {
      if (other->preempted) Revive(*other);
    }
  }

  // A victim comes back as it was, so that the cluster stays full.
  void Revive(const api::Pod& victim) {
    Delete(victim);
    const std::string name = fmt::format(R"("name":"{}")", victim.meta.name);
    oracle_.Create(*std::ranges::find_if(
        world_.objects, [&](const Object& it) { return it.body.find(name) != std::string::npos; }));
    for (const auto& pod : oracle_.List<api::Pod>()) {
      if (pod->meta.name == victim.meta.name) engine_.Apply(pod, Now());
    }
  }

  void Delete(const api::Pod& pod) {
    oracle_.ForceDelete(pod.meta);
    engine_.Remove(pod);
  }

  const World& world_;
  Oracle oracle_;
  scheduler::Engine engine_;
  std::deque<api::Pod> placed_;
};

// Counts what the runs covered, since agreeing on nothing would prove nothing.
struct Coverage {
  void Add(const Outcome& outcome) {
    ++pods;
    refused += outcome.feasible.empty() ? 1 : 0;
    preempting += outcome.victims.empty() ? 0 : 1;
    scores += outcome.scores.size();
    for (const auto& [key, score] : outcome.scores) scorers.insert(key.substr(0, key.find(' ')));
    messages += outcome.message;
  }

  int pods = 0;
  int refused = 0;
  int preempting = 0;
  size_t scores = 0;
  std::set<std::string> scorers;
  std::string messages;
};

Coverage Play(World (*generate)(uint32_t, int), int pods, int pods_per_world) {
  Coverage coverage;
  for (int seed = Setting("DIFFERENTIAL_SEED", 1); coverage.pods < pods; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const World world = generate(seed, pods_per_world);
    Duel duel(world);
    for (const Object& pod : world.pods) {
      coverage.Add(duel.Compare(pod));
      if (testing::Test::HasFailure()) return coverage;
    }
  }
  fmt::print("{} pods: {} refused, {} preempting; {} scores compared\n", coverage.pods,
             coverage.refused, coverage.preempting, coverage.scores);
  return coverage;
}

class BesideKubeScheduler : public testing::Test {
 protected:
  void SetUp() override {
    if (lab::IsOlderKubernetes()) GTEST_SKIP() << "its scores and messages are not those of 1.34";
  }
};

TEST_F(BesideKubeScheduler, FeasibleNodesScoresAndReasonsAreTheSame) {
  const Coverage coverage = Play(PlacementWorld, Setting("DIFFERENTIAL_PODS", 360), 180);
  if (HasFailure()) return;
  EXPECT_THAT(coverage.scorers,
              testing::UnorderedElementsAre("TaintToleration", "NodeAffinity", "NodeResourcesFit",
                                            "PodTopologySpread", "InterPodAffinity",
                                            "NodeResourcesBalancedAllocation", "ImageLocality"));
  for (const char* reason :
       {"were unschedulable", "untolerated taint", "node affinity/selector", "free ports",
        "Too many pods", "Insufficient cpu", "spread constraints", "pod affinity rules",
        "match pod anti-affinity", "existing pods anti-affinity", "volumes to bind",
        "max volume count"}) {
    EXPECT_NE(coverage.messages.find(reason), std::string::npos) << "never seen: " << reason;
  }
}

TEST_F(BesideKubeScheduler, PreemptionPicksTheSameNodeAndVictims) {
  const Coverage coverage = Play(PreemptionWorld, Setting("DIFFERENTIAL_PODS", 360) / 6, 60);
  EXPECT_GT(coverage.preempting, coverage.pods / 4);
}

}  // namespace
}  // namespace berth::differential
