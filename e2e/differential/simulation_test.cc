// `berth simulate` and `berth explain`, beside the live Berth on generated clusters.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "e2e/differential/oracle.h"
#include "e2e/fixture/eventually.h"
#include "e2e/lab/paths.h"

namespace berth::differential {
namespace {

class Rehearsal {
 public:
  explicit Rehearsal(const World& world) : oracle_(world, Oracle::Scheduler::kBerth) {
    RemoveTerminating();
  }

  // Simulates the pod on a dump, and then lets the live scheduler have it.
  void Compare(const Object& object) {
    SCOPED_TRACE(object.body);
    const std::string dump =
        Dump() + oracle_.Create({object.collection + "?dryRun=All", object.body});
    const nlohmann::json forecast = Berth({"simulate", "--filename=-"}, dump);
    const nlohmann::json& foreseen = forecast.at("pods").at(0);

    auto pod = Parsed<api::Pod>(oracle_.Create(object));
    const Outcome live = oracle_.Await(pod, forecast["evicted"].size());
    std::set<std::string> evicted;
    for (const auto& it : forecast["evicted"]) {
      evicted.insert(it.value("namespace", "") + "/" + it.value("name", ""));
    }
    EXPECT_EQ(evicted, live.victims);

    if (!live.victims.empty()) {
      ++preempting;
      RemoveTerminating();
      EXPECT_EVENTUALLY(NodeOf(pod), foreseen["node"].get<std::string>());
    } else if (pod.node_name.empty()) {
      ++refused;
      EXPECT_EQ(foreseen["message"], live.message);
      EXPECT_EQ(Diagnosis(pod)["message"], live.message);
      oracle_.ForceDelete(pod.meta);
    } else if (foreseen["node"] == pod.node_name) {
      ++same_node;
    } else {
      EXPECT_EQ(ScoreOf(pod, foreseen["node"]), ScoreOf(pod, pod.node_name)) << "not a tie";
    }
  }

  int same_node = 0;
  int refused = 0;
  int preempting = 0;

 private:
  std::string NodeOf(const api::Pod& pod) const {
    return oracle_.plane()
        .kubectl()
        .In(pod.meta.ns)
        .Get("pod/" + pod.meta.name, "{.spec.nodeName}")
        .value();
  }

  std::string Dump() const {
    return oracle_.plane()
        .kubectl()(
            {"get", "--all-namespaces", "--output=json",
             "nodes,pods,ns,rs,sts,rc,svc,pdb,pvc,pv,sc,csinodes,csidrivers,csistoragecapacities"})
        .value();
  }

  nlohmann::json Berth(lab::Arguments arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    arguments.insert(arguments.end(), {"--output=json", "--config=" + oracle_.config(),
                                       "--kubeconfig=" + oracle_.plane().kubeconfig().string()});
    const lab::Output output = lab::RunCommand(arguments, input).value();
    EXPECT_NE(output.out, "") << output.err;
    return nlohmann::json::parse(output.out);
  }

  nlohmann::json Diagnosis(const api::Pod& pod) const {
    return Berth({"explain", pod.meta.name, "--namespace=" + pod.meta.ns})["diagnosis"];
  }

  int64_t ScoreOf(const api::Pod& pod, const nlohmann::json& node) const {
    const nlohmann::json diagnosis = Diagnosis(pod);
    for (const auto& it : diagnosis.at("candidates")) {
      if (it["node"] == node) return it["total"];
    }
    // The claim that the pod has since bound may rule out the other node.
    EXPECT_FALSE(pod.spec->volumes.claims.empty()) << node << " is not feasible";
    return diagnosis["candidates"][0]["total"];
  }

  // As their kubelets would.
  void RemoveTerminating() {
    for (const auto& pod : oracle_.List<api::Pod>()) {
      if (pod->meta.deleted) oracle_.ForceDelete(pod->meta);
    }
  }

  Oracle oracle_;
};

TEST(BesideTheLiveScheduler, SimulatePlacesAlikeAndExplainGivesThePodsCondition) {
  const World world = PlacementWorld(7, 40);
  Rehearsal rehearsal(world);
  for (const Object& pod : world.pods) rehearsal.Compare(pod);
  EXPECT_GT(rehearsal.same_node, 10);
  EXPECT_GT(rehearsal.refused, 3);
}

TEST(BesideTheLiveScheduler, SimulateForeseesTheVictims) {
  const World world = PreemptionWorld(7, 10);
  Rehearsal rehearsal(world);
  for (const Object& pod : world.pods) rehearsal.Compare(pod);
  EXPECT_GT(rehearsal.preempting, 2);
}

}  // namespace
}  // namespace berth::differential
