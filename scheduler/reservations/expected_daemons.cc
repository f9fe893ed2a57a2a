#include "scheduler/reservations/expected_daemons.h"

#include <algorithm>

#include "scheduler/reservations/next_pod.h"
#include "scheduler/reservations/probe.h"

namespace berth::scheduler {
namespace {

constexpr Duration kYouthOfANode = std::chrono::minutes(5);

}  // namespace

bool ExpectedDaemons::SupposeOn(NodeIndex node, WhatIf& what_if) {
  const api::Node& it = *cluster_.nodes().At(node);
  std::vector<api::Taint> lasting = it.taints;
  const bool is_starting = std::erase_if(lasting, [&](const api::Taint& taint) {
                             return IsStartupTaint(cluster_, taint);
                           }) > 0;
  const Time lapse = it.meta.created + kYouthOfANode;
  if (lapse <= now_ && !is_starting) return false;

  bool has_supposed = false;
  for (const api::Pod& daemon : Templates()) {
    const api::Placement& placement = daemon.spec->placement;
    if (!placement.Selects(it.meta) || placement.IsRepelledBy(lasting) ||
        HasItsPodOn(node, daemon) ||
        !cluster_.ledger.HasRoom(node, cluster_.ledger.Measure(*daemon.spec))) {
      continue;
    }
    api::Pod pod = daemon;
    pod.meta.uid = fmt::format("expected-{}-{}", daemon.meta.controller->uid, it.meta.name);
    what_if.Add({.pod = std::make_shared<const api::Pod>(std::move(pod)), .node = node});
    has_supposed = true;
  }
  if (has_supposed && lapse > now_) first_lapse_ = Earliest(first_lapse_, lapse);
  return has_supposed;
}

const std::vector<api::Pod>& ExpectedDaemons::Templates() {
  if (templates_) return *templates_;
  templates_.emplace();
  for (const auto& set : cluster_.catalog.All<api::DaemonSet>()) {
    Result<api::Pod> pod = PodOfTemplate(set->pod_template, set->meta.ns, cluster_.catalog);
    if (!pod || set->meta.deleted) continue;
    pod->meta.controller = {std::string(api::DaemonSet::kKind.name), set->meta.name, set->meta.uid};
    pod->spec.Edit().priority = kStandInPriority;
    templates_->push_back(std::move(*pod));
  }
  return *templates_;
}

bool ExpectedDaemons::HasItsPodOn(NodeIndex node, const api::Pod& daemon) const {
  const auto is_its = [&](const auto* it) {
    return it->pod->meta.controller == daemon.meta.controller;
  };
  return std::ranges::any_of(cluster_.ledger.PodsOn(node), is_its) ||
         std::ranges::any_of(cluster_.nominations.On(cluster_.nodes().Name(node)), is_its);
}

}  // namespace berth::scheduler
