// Berth's engine and the real kube-scheduler, given the same generated devices and claims.
//
// DIFFERENTIAL_CLAIM_PODS (150) and DIFFERENTIAL_SEED (1) pick a longer or another run.

#include <gmock/gmock.h>

#include "api/codec/device_class.h"
#include "api/codec/node.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "e2e/differential/claim_generator.h"
#include "e2e/differential/oracle.h"
#include "e2e/differential/setting.h"
#include "e2e/lab/version.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/devices/devices.h"
#include "scheduler/devices/pod_claims.h"
#include "scheduler/engine.h"
#include "testing/evaluation.h"

namespace berth::differential {
namespace {

// Nothing is ever freed, as kube-scheduler doesn't tell when it has seen that.
class ClaimDuel {
 public:
  explicit ClaimDuel(uint32_t seed)
      : generator_(seed),
        oracle_(generator_.world()),
        engine_(scheduler::ProgramPlugins(), scheduler::BuiltInProfile()) {
    engine_.Apply(scheduler::ParseProfile("default-scheduler", generator_.world().profile).value(),
                  Now());
    Learn<api::DeviceClass>();
    Learn<api::ResourceSlice>();
    Learn<api::Node>();
  }

  // Returns the number of feasible nodes.
  size_t CompareNextPod() {
    std::string trace;
    std::string stored;
    for (const Object& it : generator_.NextPod()) {
      if (!stored.empty())
        engine_.Apply(
            std::make_shared<const api::ResourceClaim>(Parsed<api::ResourceClaim>(stored)));
      stored = oracle_.Create(it);
      trace += it.body + "\n";
    }
    SCOPED_TRACE(trace);
    auto pod = Parsed<api::Pod>(stored);
    const std::set<std::string> ours = FeasibleNodesFor(pod);
    const Outcome theirs = oracle_.Await(pod, 0);
    EXPECT_EQ(ours, theirs.feasible) << theirs.message;

    if (pod.node_name.empty()) {
      oracle_.ForceDelete(pod.meta);
      engine_.Remove(pod);
    } else {
      LearnClaimsOf(pod);
      engine_.Apply(std::make_shared<const api::Pod>(pod), Now());
    }
    return ours.size();
  }

 private:
  template <typename T>
  void Learn() {
    for (const auto& object : oracle_.List<T>()) engine_.Apply(object);
  }

  void LearnClaimsOf(const api::Pod& pod) {
    for (const api::PodClaim& it : pod.spec->resource_claims) {
      const auto claim = oracle_.Get<api::ResourceClaim>(pod.meta.ns, it.claim);
      for (const api::DeviceId& id : scheduler::devices::DevicesOf(claim->allocation.value()))
        busy_.insert(id.device);
      engine_.Apply(claim);
    }
  }

  // It also checks the allocation that Berth would make on each.
  std::set<std::string> FeasibleNodesFor(const api::Pod& stored) {
    auto pod = std::make_shared<const api::Pod>(stored);
    engine_.Get<scheduler::devices::Devices>().Amend(pod);
    const std::vector<std::string> nodes =
        scheduler::Evaluate(engine_, *pod).value_or(scheduler::Evaluation()).feasible;
    for (const std::string& node : nodes) {
      const auto claims = scheduler::devices::PodClaims::Of(*pod, engine_.cluster()).value();
      const auto allocations =
          claims.Allocate(*engine_.cluster().nodes().Find(node), [](auto) { return true; }).value();
      std::set<std::string> busy = busy_;
      for (size_t i = 0; i < claims.unallocated().size(); ++i)
        EXPECT_EQ(generator_.FindFault(*claims.unallocated()[i], allocations.at(i), node, busy), "")
            << node;
    }
    return {nodes.begin(), nodes.end()};
  }

  ClaimGenerator generator_;
  Oracle oracle_;
  scheduler::Engine engine_;
  std::set<std::string> busy_;
};

TEST(ClaimsBesideKubeScheduler, TheSameNodesAreFeasibleAndEachAllocationIsValid) {
  if (lab::IsOlderKubernetes()) GTEST_SKIP() << "it has no resource.k8s.io/v1";
  constexpr int kPodsPerWorld = 150;
  const int wanted = Setting("DIFFERENTIAL_CLAIM_PODS", kPodsPerWorld);
  int pods = 0;
  int refused = 0;
  size_t allocations = 0;
  for (int seed = Setting("DIFFERENTIAL_SEED", 1); pods < wanted; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    ClaimDuel duel(seed);
    for (int i = 0; i < kPodsPerWorld; ++i, ++pods) {
      const size_t feasible = duel.CompareNextPod();
      refused += feasible == 0 ? 1 : 0;
      allocations += feasible;
    }
  }
  fmt::print("{} pods: {} refused; allocations on {} nodes checked\n", pods, refused, allocations);
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(pods / 10), testing::Lt(pods * 3 / 4)));
}

}  // namespace
}  // namespace berth::differential
