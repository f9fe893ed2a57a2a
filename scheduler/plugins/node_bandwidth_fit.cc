#include <algorithm>
#include <array>

#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/resource_limit.h"
#include "scheduler/plugins/shortage.h"

namespace berth::scheduler {
namespace {

struct BandwidthColumns {
  ResourceId request;
  ResourceId limit;
};

constexpr std::array<BandwidthColumns, 2> kDirections = {{
    {resource::kEgressRequest, resource::kEgressLimit},
    {resource::kIngressRequest, resource::kIngressLimit},
}};

bool AsksForBandwidth(const Cycle& cycle) {
  return std::ranges::any_of(kDirections, [&](auto it) { return cycle.amounts()[it.request] > 0; });
}

class NodeBandwidthFit : public Plugin, public ResourceLimit {
 public:
  struct Args {
    int64_t node_bandwidth = 1 << 30;
    int64_t reserved = 100 << 20;

    void Describe(ArgsVisitor& args) {
      args.Quantity(
          {"nodeBandwidth", "Bits per second, each way, of a node without `berth.dev/bandwidth`."},
          node_bandwidth, {api::kMinBandwidth, api::kMaxBandwidth});
      args.Quantity({"reservedBandwidthForSystem", "Bits per second that pods don't get."},
                    reserved, {0, api::kMaxBandwidth});
      args.Require("reservedBandwidthForSystem", reserved < node_bandwidth,
                   "must be less than nodeBandwidth, and is 100Mi unless set");
    }
  };

  explicit NodeBandwidthFit(Args args) : args_(args) {}

  Status PreFilter(Cycle& cycle) const override {
    const api::FieldErrors& errors = cycle.pod().spec->bandwidth.errors;
    if (!errors.empty()) return Status::Reject(api::ToString(errors));
    return Status::SkipUnless(AsksForBandwidth(cycle));
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    if (!cycle.pod().spec->bandwidth.errors.empty()) {
      feasible_nodes.RejectAll("invalid bandwidth annotation on the pod", Cure::kNone);
    }
    if (!AsksForBandwidth(cycle)) return;
    const std::span<const int64_t> stated = cycle.nodes().Bandwidth();
    feasible_nodes.Reject("node(s) had an invalid berth.dev/bandwidth", Cure::kNone,
                          [=](NodeIndex node) { return stated[node] == NodeTable::kBadBandwidth; });

    bool any_short = false;
    for (const auto [request, limit] : kDirections) {
      if (cycle.amounts()[request] == 0) continue;
      any_short |= RejectShortage(cycle, feasible_nodes, request, [&](NodeIndex node) {
        return stated[node] == NodeTable::kBadBandwidth ? api::Resources::kMaxAmount
                                                        : Capacity(stated[node]);
      });
    }
    if (!any_short) return;
    feasible_nodes.Reject(
        fmt::format("node(s) had the default bandwidth of {} bit/s (annotate nodes with "
                    "berth.dev/bandwidth to set theirs)",
                    api::Quantity::FromUnits(args_.node_bandwidth).ToString()),
        Cure::kEviction, [&](NodeIndex node) { return stated[node] == 0 && !Fits(cycle, node); });
  }

  std::optional<int64_t> CapacityOf(const NodeTable& nodes, NodeIndex node,
                                    ResourceId id) const override {
    if (std::ranges::count(kDirections, id, &BandwidthColumns::request) == 0) return {};
    return std::max<int64_t>(Capacity(nodes.Bandwidth()[node]), 0);
  }

  bool PreScore(const Cycle& cycle) const override { return AsksForBandwidth(cycle); }

  // Limits may overbook a node, so headroom can be negative; the least overbooked then wins.
  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const std::span<const int64_t> stated = cycle.nodes().Bandwidth();
    for (const auto [request, limit] : kDirections) {
      const int64_t asked = cycle.amounts()[limit];
      if (asked == 0) continue;
      const Ledger::Column used = cycle.ledger().Used(limit);
      for (size_t i = 0; i < nodes.size(); ++i) {
        scores[i] += std::max(Capacity(stated[nodes[i]]) - used[nodes[i]] - asked,
                              -api::Resources::kMaxAmount);
      }
    }
    const int64_t floor = std::min<int64_t>(std::ranges::min(scores), 0);
    for (int64_t& score : scores) score -= floor;
    Normalize(scores);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return change.MayMakeRoom() && cycle.pod().spec->bandwidth.errors.empty() &&
           Fits(cycle, change.node);
  }

 private:
  int64_t Capacity(int64_t stated) const {
    return (stated != 0 ? stated : args_.node_bandwidth) - args_.reserved;
  }

  bool Fits(const Cycle& cycle, NodeIndex node) const {
    return std::ranges::all_of(kDirections, [&](BandwidthColumns it) {
      const int64_t asked = cycle.amounts()[it.request];
      return asked == 0 || cycle.ledger().Used(it.request)[node] + asked <=
                               Capacity(cycle.nodes().Bandwidth()[node]);
    });
  }

  Args args_;
};

}  // namespace

PluginType NodeBandwidthFitType() {
  return {.name = "NodeBandwidthFit",
          .doc =
              "Rejects nodes without room for the pod's bandwidth requests, counting holds, and "
              "favours the most headroom, counting limits.",
          .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 1,
          .make = Make<NodeBandwidthFit>};
}

}  // namespace berth::scheduler
