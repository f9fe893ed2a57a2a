#include "scheduler/reservations/likeness.h"

#include <algorithm>

#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// The nodes that both select.
api::NodeSelector Intersection(const api::NodeSelector& a, const api::NodeSelector& b) {
  api::NodeSelector both;
  for (const api::NodeSelectorTerm& first : a) {
    for (const api::NodeSelectorTerm& second : b) {
      if (first == api::NodeSelectorTerm() || second == api::NodeSelectorTerm()) continue;
      api::NodeSelectorTerm& term = both.emplace_back(first);
      std::ranges::copy(second.labels, std::back_inserter(term.labels));
      std::ranges::copy(second.fields, std::back_inserter(term.fields));
    }
  }
  return both;
}

api::Placement NarrowedBy(api::Placement pods, const api::Placement& stated) {
  const auto require = [&required = pods.node_affinity.required](const api::NodeSelector& more) {
    required = required ? Intersection(*required, more) : more;
  };
  pods.node_name = stated.node_name;
  if (!stated.node_selector.empty()) {
    require({{.labels = api::LabelSelector::Exactly(stated.node_selector).requirements}});
  }
  if (stated.node_affinity.required) require(*stated.node_affinity.required);
  std::ranges::copy(stated.node_affinity.preferred,
                    std::back_inserter(pods.node_affinity.preferred));
  return pods;
}

}  // namespace

api::Reservation::Spec SpecWithDefaults(const api::Reservation& reservation,
                                        const Likeness* likeness) {
  api::Reservation::Spec spec = reservation.spec;
  api::Pod pod{.spec = PodOfSize(reservation.status.size)};
  pod.meta.labels = reservation.status.pod_labels;
  pod.spec.placement.tolerations = {api::Toleration()};
  pod.spec.quota_traits.priority_class = reservation.status.priority_class;
  if (likeness != nullptr) pod = likeness->pod;

  for (const auto& [resource, amount] : SizeOf(pod.spec)) {
    if (spec.size[resource] == 0) spec.size.Set(resource, amount);
  }
  spec.placement = NarrowedBy(pod.spec.placement, spec.placement);
  if (spec.priority_class.empty()) spec.priority_class = pod.spec.quota_traits.priority_class;
  if (!spec.owners.empty()) return spec;
  if (spec.like->workload.kind != api::PodTemplate::kKind.name) {
    spec.owners = {spec.like->workload};
  } else if (!pod.meta.labels.empty()) {
    spec.owners = {api::LabelSelector::Exactly(pod.meta.labels)};
  }
  return spec;
}

}  // namespace berth::scheduler
