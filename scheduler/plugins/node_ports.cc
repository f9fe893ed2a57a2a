#include <algorithm>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

bool PortsClash(const api::Pod& a, const api::Pod& b) {
  return std::ranges::find_first_of(a.spec->ports, b.spec->ports, &api::HostPort::ClashesWith) !=
         a.spec->ports.end();
}

class NodePorts : public Plugin {
 public:
  Status PreFilter(Cycle& cycle) const override {
    return Status::SkipUnless(!cycle.pod().spec->ports.empty());
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    std::vector<uint8_t> taken(cycle.nodes().rows());
    for (const api::HostPort& port : cycle.pod().spec->ports) {
      for (const Resident* other : cycle.ledger().pods().WithHostPort(port.port)) {
        if (PortsClash(cycle.pod(), *other->pod)) taken[other->node] = 1;
      }
    }
    feasible_nodes.Reject("node(s) didn't have free ports for the requested pod ports",
                          Cure::kEviction, [&](NodeIndex node) { return taken[node]; });
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return change.kind == Change::Kind::kNodeChanged ||
           (change.kind == Change::Kind::kRoomFreed && change.pod &&
            PortsClash(cycle.pod(), *change.pod));
  }
};

}  // namespace

PluginType NodePortsType() {
  return {.name = "NodePorts",
          .doc = "Rejects nodes where one of the pod's host ports is taken.",
          .points = {Point::kPreFilter, Point::kFilter},
          .make = Make<NodePorts>};
}

}  // namespace berth::scheduler
