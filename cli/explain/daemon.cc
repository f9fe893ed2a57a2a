#include "cli/explain/daemon.h"

#include <algorithm>
#include <set>

#include "cli/explain/phrases.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// None unless they alone stand in the pod's way.
std::vector<std::string> HoldsInTheWay(const scheduler::Obstacles& node) {
  if (!DescribeBarriers(node).empty()) return {};
  std::set<std::string> holds;
  for (const scheduler::Shortage& it : node.shortages) {
    if (it.usage.used + it.wanted > it.usage.total) return {};
    for (const scheduler::Holding& holding : it.holdings) holds.insert(holding.reservation);
  }
  return {holds.begin(), holds.end()};
}

}  // namespace

std::string HomeOfDaemon(const api::Pod& pod) {
  const auto& terms = pod.spec->placement.node_affinity.required;
  if (!pod.meta.controller || pod.meta.controller->kind != "DaemonSet" || !terms) return "";
  for (const api::NodeSelectorTerm& term : *terms) {
    for (const api::Requirement& it : term.fields) {
      if (it.op == api::Requirement::Operator::kIn && it.values.size() == 1) return it.values[0];
    }
  }
  return "";
}

void ExplainAsDaemon(Explanation& it, const std::string& home, bool berth_is_down) {
  const std::string belongs = fmt::format("is a DaemonSet's pod for {}", home);
  it.last_resort = fmt::format("Make room on {}, or keep the DaemonSet off that node.", home);
  if (!it.diagnosis)
    return it.notes.push_back(fmt::format("It {}, and can go nowhere else.", belongs));

  std::vector<scheduler::Obstacles>& rejected = it.diagnosis->rejected;
  std::erase_if(rejected, [&](const scheduler::Obstacles& node) { return node.node != home; });
  if (rejected.empty()) return;
  const std::vector<std::string> holds = HoldsInTheWay(rejected[0]);
  const std::string why =
      holds.empty()
          ? "and doesn't fit there: " + DescribeRejections(*it.diagnosis)
          : fmt::format("where the room that it needs is held by Reservation {}", ShowList(holds));
  it.summary = fmt::format("Pod {} {}, {}.", it.meta.Key(), belongs, why);
  if (holds.empty()) return;
  it.notes.emplace_back(
      "A slot gives up CPU, memory and ephemeral storage to such a pod only while Berth runs, and "
      "only if all DaemonSets' pods together take at most a quarter of the node.");
  if (berth_is_down)
    it.advice.emplace_back("Start Berth, without which no hold gives way or ends.");
}

}  // namespace berth::cli
