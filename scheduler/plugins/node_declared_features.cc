#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

// A release may have a feature before its kubelets declare it.
api::NodeFeatures FeaturesToBeDeclared(const Cycle& cycle) {
  api::NodeFeatures features = cycle.pod().spec->node_features;
  const api::ServerVersion& version = cycle.cluster().server_version;
  for (size_t i = 0; version.IsKnown() && i < features.size(); ++i) {
    if (!version.IsAtLeast(1, api::kDeclaredFeatures[i].since_minor)) features.reset(i);
  }
  return features;
}

class NodeDeclaredFeatures : public Plugin {
 public:
  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    if (cycle.pod().spec->node_features.none()) return;
    const api::NodeFeatures needed = FeaturesToBeDeclared(cycle);
    feasible_nodes.RejectOneByOne(
        "node(s) didn't match Pod's required features", Cure::kNone,
        [&](NodeIndex node) { return (needed & ~cycle.nodes().At(node)->features).any(); });
  }
};

}  // namespace

PluginType NodeDeclaredFeaturesType() {
  return {.name = "NodeDeclaredFeatures",
          .doc = "Rejects nodes whose kubelet doesn't declare a feature that the pod needs.",
          .points = {Point::kPreFilter, Point::kFilter},
          .make = Make<NodeDeclaredFeatures>};
}

}  // namespace berth::scheduler
