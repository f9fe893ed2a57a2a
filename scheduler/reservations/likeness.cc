#include "scheduler/reservations/likeness.h"

#include <algorithm>

#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

api::Placement NarrowedBy(api::Placement pods, const api::Placement& stated) {
  pods.node_name = stated.node_name;
  pods.may_offload = stated.may_offload;
  for (const auto& [device_class, selectors] : stated.device_selectors)
    std::ranges::copy(selectors, std::back_inserter(pods.device_selectors[device_class]));
  for (const auto& [key, value] : stated.node_selector)
    pods.Require(api::Requirement{.key = key, .values = {value}});
  if (stated.node_affinity.required) pods.Require(*stated.node_affinity.required);
  std::ranges::copy(stated.node_affinity.preferred,
                    std::back_inserter(pods.node_affinity.preferred));
  return pods;
}

}  // namespace

bool KeepToVolumesOf(const api::Pod& pod, const Catalog& catalog, api::Placement& placement) {
  const api::Placement before = placement;
  for (const api::PodVolumes::Claim& it : pod.spec->volumes.claims) {
    const auto claim = catalog.Find<api::PersistentVolumeClaim>(pod.meta.ns, it.name);
    const auto volume = claim ? catalog.Find<api::PersistentVolume>(claim->volume_name) : nullptr;
    if (volume && volume->node_affinity) placement.Require(*volume->node_affinity);
  }
  return placement != before;
}

api::Pod AnotherLike(const api::Pod& pod, const Catalog& catalog) {
  api::Pod another{.meta = {.ns = pod.meta.ns,
                            .labels = pod.meta.labels,
                            .annotations = pod.meta.annotations,
                            .controller = pod.meta.controller},
                   .spec = pod.spec};
  for (const std::string_view key : {api::kClaimedKey, api::kEndsAtKey, api::kBorrowedKey})
    another.meta.annotations.erase(std::string(key));
  another.spec.Edit().gates.clear();
  another.spec.Edit().volumes = {};
  for (api::PodClaim& it : another.spec.Edit().resource_claims) {
    if (!it.from_template.empty()) it.claim.clear();
  }
  KeepToVolumesOf(pod, catalog, another.spec.Edit().placement);
  return another;
}

bool KnowsItsPodsByLabels(const api::Reservation::Like& like) {
  return KindList<api::PodTemplate, api::Pod>::Has({.name = like.workload.kind});
}

api::Reservation::Spec SpecWithDefaults(api::Reservation::Spec spec,
                                        const api::Reservation::Status& status,
                                        const Likeness* likeness) {
  api::Pod pod{.spec = PodOfSize(status.size)};
  pod.meta.labels = status.pod_labels;
  pod.spec.Edit().placement.tolerations = {api::Toleration()};
  pod.spec.Edit().quota_traits.priority_class = status.priority_class;
  if (likeness != nullptr) pod = likeness->pod;

  for (const auto& [resource, amount] : SizeOf(*pod.spec)) {
    if (spec.size[resource] == 0) spec.size.Set(resource, amount);
  }
  spec.placement = NarrowedBy(pod.spec->placement, spec.placement);
  if (spec.priority_class.empty()) spec.priority_class = pod.spec->quota_traits.priority_class;
  if (!spec.owners.empty()) return spec;
  if (!KnowsItsPodsByLabels(*spec.like)) {
    spec.owners = {spec.like->workload};
  } else if (!pod.meta.labels.empty()) {
    spec.owners = {api::LabelSelector::Exactly(pod.meta.labels)};
  }
  return spec;
}

}  // namespace berth::scheduler
