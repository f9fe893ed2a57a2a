#include <limits>

#include "api/codec/storage.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/volumes/volume_planner.h"

namespace berth::scheduler {
namespace {

// Whether the claim is bound yet. Fails if it no longer can be as we asked.
Result<bool> HasBeenBound(const ClaimAndVolume& asked, const api::ObjectMeta& node,
                          const Catalog& catalog) {
  const std::string& name = asked.claim->meta.name;
  const ClaimPtr claim = catalog.Find<api::PersistentVolumeClaim>(asked.claim->meta.Key());
  if (!claim || claim->meta.uid != asked.claim->meta.uid)
    return Fail("PVC \"{}\" was deleted", name);
  if (claim->IsBound()) {
    const VolumePtr volume = catalog.Find<api::PersistentVolume>(claim->volume_name);
    if (volume && !volume->Reaches(node)) {
      return Fail(R"(pv "{}" node affinity doesn't match node "{}")", volume->meta.name, node.name);
    }
    return volume != nullptr;
  }
  // Our write is a compare-and-swap, so any newer object that lacks it has undone or beaten it.
  if (!asked.volume) {
    if (claim != asked.claim &&
        api::Get(claim->meta.annotations, api::kSelectedNodeKey) != node.name) {
      return Fail("provisioning failed for PVC \"{}\"", name);
    }
    return false;
  }
  const VolumePtr volume = catalog.Find<api::PersistentVolume>(asked.volume->meta.name);
  if (!volume || (volume != asked.volume && !volume->IsFor(claim->meta))) {
    return Fail(R"(pv "{}" is no longer there for PVC "{}")", asked.volume->meta.name, name);
  }
  return false;
}

// Has the volume controller bind the claim, or a provisioner fill it. After a conflict, the watch
// shows whether the winner asked for the same, as a pod that shares the claim does.
void AskToBind(const ClaimAndVolume& pair, const api::ObjectMeta& node, PatchObjects& request) {
  const auto& [claim, volume] = pair;
  if (volume && !volume->IsFor(claim->meta)) {
    request.patches.push_back(
        {AnyObject(volume), codec::EncodeClaimRefPatch(volume->meta, claim->meta)});
  } else if (!volume && !claim->meta.annotations.contains(api::kSelectedNodeKey)) {
    request.patches.push_back(
        {AnyObject(claim), codec::EncodeSelectedNodePatch(claim->meta, node.name)});
  }
  api::BoundClaim bound = api::BindClaim(*claim, volume.get(), node.labels);
  request.outcome.emplace_back(
      std::make_shared<const api::PersistentVolume>(std::move(bound.volume)));
  request.outcome.emplace_back(
      std::make_shared<const api::PersistentVolumeClaim>(std::move(bound.claim)));
}

class VolumeBinding : public Plugin {
 public:
  struct Args {
    int64_t timeout_seconds = 600;

    void Describe(ArgsVisitor& args) {
      args.Integer(
          {"bindTimeoutSeconds", "How long a pod waits on its node for its claims to be bound."},
          timeout_seconds, {0, std::numeric_limits<int32_t>::max()});
      args.Forbid("shape", "nodes are not scored by storage capacity");
    }
  };

  explicit VolumeBinding(Args args) : timeout_(std::chrono::seconds(args.timeout_seconds)) {}

  Status PreFilter(Cycle& cycle) const override {
    if (cycle.pod().spec->volumes.claims.empty()) return Status::SkipUnless(false);
    const auto& planner = PlannerOf(cycle);
    return planner ? Status::Pass() : Status::Reject(planner.error().message);
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    using Plan = VolumePlanner::Plan;
    const auto& planner = PlannerOf(cycle);
    if (!planner) {
      feasible_nodes.RejectAll(planner.error().message, Cure::kNone);
      return;
    }
    std::unordered_map<NodeIndex, Plan> plans;
    for (const NodeIndex node : feasible_nodes.Survivors())
      plans[node] = planner->On(cycle.nodes().At(node)->meta);
    const auto reject = [&](bool Plan::* flaw, std::string_view reason) {
      feasible_nodes.RejectOneByOne(reason, Cure::kNone,
                                    [&](NodeIndex node) { return plans[node].*flaw; });
    };
    reject(&Plan::out_of_reach, "node(s) didn't match PersistentVolume's node affinity");
    reject(&Plan::nothing_to_bind, "node(s) didn't find available persistent volumes to bind");
    reject(&Plan::storage_short, "node(s) did not have enough free storage");
    reject(&Plan::volume_missing,
           "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
  }

  bool PreScore(const Cycle& /*cycle*/) const override { return false; }

  void Reserve(Cluster& cluster, Assignment& assignment) const override {
    const auto planner = VolumePlanner::For(*assignment.pod, cluster);
    if (!planner) return;
    VolumePlanner::Plan plan = planner->On(NodeOf(cluster, assignment));
    if (plan.pairs.empty()) return;
    cluster.State<AssumedVolumes>().by_pod[assignment.pod->meta.uid] = {assignment.node,
                                                                        std::move(plan.pairs)};
  }

  void Unreserve(Cluster& cluster, const Assignment& assignment) const override {
    cluster.State<AssumedVolumes>().by_pod.erase(assignment.pod->meta.uid);
  }

  std::optional<Decision> StartPreBind(const Cluster& cluster,
                                       const Assignment& assignment) const override {
    const auto* assumed = AssumedFor(cluster, assignment);
    if (assumed == nullptr) return std::nullopt;
    PatchObjects request{.pod = assignment.pod, .purpose = "binding volumes"};
    for (const ClaimAndVolume& pair : assumed->pairs)
      AskToBind(pair, NodeOf(cluster, assignment), request);
    return request;
  }

  Status PreBind(const Cluster& cluster, const Assignment& assignment) const override {
    const auto* assumed = AssumedFor(cluster, assignment);
    if (assumed == nullptr) return Status::Pass();
    Status status;
    for (const ClaimAndVolume& pair : assumed->pairs) {
      const Result<bool> bound = HasBeenBound(pair, NodeOf(cluster, assignment), cluster.catalog);
      if (!bound) return Status::Reject("binding volumes: " + bound.error().message);
      if (*bound) continue;
      status = Status::Wait(
          timeout_,
          fmt::format("binding volumes: PVC \"{}\" was not bound in time", pair.claim->meta.name));
    }
    return status;
  }

  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return ConcernsVolumes(change) || FreesVolumes(change);
  }

 private:
  static const Result<VolumePlanner>& PlannerOf(const Cycle& cycle) {
    return cycle.Once([&] { return VolumePlanner::For(cycle.pod(), cycle.cluster()); });
  }

  static const AssumedVolumes::OfPod* AssumedFor(const Cluster& cluster,
                                                 const Assignment& assignment) {
    return api::Find(cluster.State<AssumedVolumes>().by_pod, assignment.pod->meta.uid);
  }

  static const api::ObjectMeta& NodeOf(const Cluster& cluster, const Assignment& assignment) {
    return cluster.nodes().At(cluster.nodes().Find(assignment.node).value())->meta;
  }

  Duration timeout_;
};

}  // namespace

PluginType VolumeBindingType() {
  return {
      .name = "VolumeBinding",
      .doc =
          "Finds a node that reaches the pod's volumes, and has claims that wait for their first "
          "consumer bound or provisioned there.",
      .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore,
                 Point::kReserve, Point::kPreBind},
      .make = Make<VolumeBinding>};
}

}  // namespace berth::scheduler
