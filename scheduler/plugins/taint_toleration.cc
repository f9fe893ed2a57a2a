#include <algorithm>

#include "scheduler/framework/cycle.h"
#include "scheduler/framework/vectorized.h"

namespace berth::scheduler {
namespace {

class TaintToleration : public Plugin {
 public:
  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const TaintColumn& taints = cycle.nodes().Taints();
    if (taints.values.size() == 1) return;
    const std::vector<uint8_t> repels = taints.Map(
        [&](std::span<const api::Taint> set) { return cycle.placement().IsRepelledBy(set); });
    feasible_nodes.Reject("node(s) had untolerated taint(s)", Cure::kNone,
                          [repels = repels.data(), ids = taints.ids.data()](NodeIndex node) {
                            return repels[ids[node]];
                          });
  }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const TaintColumn& taints = cycle.nodes().Taints();
    const auto dislikes = taints.Map<int64_t>([&](std::span<const api::Taint> set) {
      return std::ranges::count_if(set, [&](const api::Taint& taint) {
        return taint.effect == api::TaintEffect::kPreferNoSchedule &&
               !cycle.placement().Tolerates(taint);
      });
    });
    if (std::ranges::any_of(dislikes, std::identity())) {
      for (size_t i = 0; i < nodes.size(); ++i) scores[i] = dislikes[taints.ids[nodes[i]]];
      Normalize(scores);
    }
    Vectorized([=] {
      for (int64_t& score : scores) score = kMaxScore - score;
    });
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return change.kind == Change::Kind::kNodeChanged &&
           !cycle.placement().IsRepelledBy(cycle.nodes().At(change.node)->taints);
  }
};

}  // namespace

PluginType TaintTolerationType() {
  return {.name = "TaintToleration",
          .doc =
              "Rejects nodes with taints that the pod doesn't tolerate, and avoids those with "
              "PreferNoSchedule ones.",
          .points = {Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 3,
          .make = Make<TaintToleration>};
}

}  // namespace berth::scheduler
