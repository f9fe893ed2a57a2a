#include "cli/planning/stalled_rollouts.h"

#include "cli/model/quotas.h"
#include "cli/model/simulation.h"

namespace berth::cli {

// Each is tried alone, on the cluster with all old pods and no new ones.
std::map<std::string, std::string> FindStalledRollouts(const SimulationInput& input) {
  if (input.surges.empty()) return {};
  SimulationInput before = input;
  auto& pods = before.snapshot.Of<api::Pod>();
  std::erase_if(pods, [&](const auto& it) {
    return it.second->node_name().empty() && input.applied.contains(it.second->meta.uid);
  });
  for (const Surge& surge : input.surges) {
    for (const scheduler::PodPtr& pod : surge.old_pods) pods[pod->meta.Key()] = pod;
  }
  QuotaTally quotas(before.snapshot);
  for (const scheduler::PodPtr& pod : pods | std::views::values) {
    if (!pod->meta.deleted) quotas.Count(*pod);
  }

  Simulation simulation(before, Simulation::Evictions::kFinish);
  std::map<std::string, std::string> stalled;
  for (const Surge& surge : input.surges) {
    const scheduler::PodPtr first = input.snapshot.Find<api::Pod>(surge.new_keys.front());
    if (!first) continue;  // Admission has refused it anyway.
    Result<> starts = QuotaTally(quotas).Admit(*first);
    if (starts) {
      simulation.Schedule({first});
      const Simulation::Fate* fate = api::Find(simulation.fates(), first->meta.uid);
      if (fate != nullptr && fate->node.empty()) starts = Fail("{}", fate->why_pending);
      simulation.engine().Remove(*first);
    }
    if (starts) continue;
    for (const std::string& key : surge.new_keys) {
      stalled[key] = "its rollout can't start, since a new pod must run beside the old ones: " +
                     starts.error().message;
    }
  }
  return stalled;
}

}  // namespace berth::cli
