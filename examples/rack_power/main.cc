// A Berth with one more plugin, RackPower, which keeps the pods of a rack within its power supply.

#include <algorithm>
#include <map>
#include <string>

#include "berth.h"

namespace rack_power {

namespace api = berth::api;
namespace scheduler = berth::scheduler;

// The kind in crd.yaml.
struct Rack {
  static constexpr api::Kind kKind{"example.com/v1", "Rack", "racks", /*namespaced=*/false};

  api::ObjectMeta meta;
  int64_t watts = 0;
};

}  // namespace rack_power

template <>
rack_power::Rack berth::codec::Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"]), .watts = object["spec"]["watts"].Integer()};
}

namespace rack_power {
namespace {

constexpr int64_t kMostWattsOfAPod = 1'000'000;

// Anybody may write the annotation, so it gives no negative or overflowing draw.
int64_t WattsOf(const api::Pod& pod) {
  const auto watts = berth::ParseInteger(api::Get(pod.meta.annotations, "example.com/watts"));
  return std::clamp<int64_t>(watts.value_or(0), 0, kMostWattsOfAPod);
}

// The plugin's state. Preemption tries evictions on the ledger, which tells its observers, so the
// filter below needs to know nothing of preemption.
struct Draw : scheduler::PodObserver {
  void OnAdded(const scheduler::Resident& it) override { by_node[it.node] += WattsOf(*it.pod); }
  void OnRemoved(const scheduler::Resident& it) override { by_node[it.node] -= WattsOf(*it.pod); }

  std::map<scheduler::NodeIndex, int64_t> by_node;
};

class RackPower : public scheduler::Plugin {
 public:
  struct Args {
    std::string rack_label = "example.com/rack";
    int64_t usable_percent = 100;

    void Describe(scheduler::ArgsVisitor& args) {
      args.Name({"rackLabel", "The node label that names a node's Rack."}, rack_label,
                api::CheckQualifiedName);
      args.Integer({"usablePercent", "How much of a Rack's watts pods may draw."}, usable_percent,
                   {1, 100});
    }
  };

  explicit RackPower(Args args) : args_(std::move(args)) {}

  scheduler::Status PreFilter(scheduler::Cycle& cycle) const override {
    return scheduler::Status::SkipUnless(WattsOf(cycle.pod()) > 0);
  }

  void Filter(const scheduler::Cycle& cycle, scheduler::FeasibleNodes& nodes) const override {
    std::map<std::string, int64_t> by_rack;
    for (const auto& [node, watts] : cycle.cluster().State<Draw>().by_node) {
      by_rack[RackOf(cycle, node)] += watts;
    }
    nodes.RejectOneByOne("node(s) had too little power left in their rack",
                         scheduler::Cure::kEviction, [&](scheduler::NodeIndex node) {
                           const auto rack = cycle.catalog().Find<Rack>(RackOf(cycle, node));
                           return rack && by_rack[rack->meta.name] + WattsOf(cycle.pod()) >
                                              rack->watts * args_.usable_percent / 100;
                         });
  }

  bool QueueingHint(const scheduler::Cycle& /*cycle*/,
                    const scheduler::Change& change) const override {
    return change.MayMakeRoom() || change.IsOfANode() || change.lookup == Rack::kKind.name;
  }

 private:
  // Empty for a node that has gone before its pods.
  std::string RackOf(const scheduler::Cycle& cycle, scheduler::NodeIndex index) const {
    const api::Node* node = cycle.nodes().At(index);
    return node != nullptr ? std::string(api::Get(node->meta.labels, args_.rack_label)) : "";
  }

  Args args_;
};

scheduler::PluginType RackPowerType() {
  return {.name = "RackPower",
          .doc = "Keeps the pods of a rack within its power supply.",
          .points = {scheduler::Point::kPreFilter, scheduler::Point::kFilter},
          .make = scheduler::Make<RackPower>,
          .watches = scheduler::WatchesOf<Rack>()};
}

}  // namespace
}  // namespace rack_power

int main(int argc, char** argv) { return berth::Main(argc, argv, {rack_power::RackPowerType()}); }
