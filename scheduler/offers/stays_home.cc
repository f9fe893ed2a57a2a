#include "scheduler/offers/stays_home.h"

#include <fmt/core.h>

#include "api/offload_rules.h"

namespace berth::scheduler {

std::optional<std::string> WhyItStaysHome(const api::Pod& pod, const Catalog& catalog) {
  const auto ns = catalog.Find<api::Namespace>(pod.meta.ns);
  if (!ns || !api::NamespaceOffloads(ns->meta.labels)) {
    return fmt::format("its namespace is not labelled {}=true", api::kOffloadKey);
  }
  if (const std::string* why = api::Find(pod.meta.annotations, api::kStaysHomeKey)) return *why;
  // Admission fails open, and sees only the pod.
  if (auto why = api::WhyPodStaysHome(pod)) return why;
  const auto ties = api::NetworkTiesOf(pod.meta, catalog.In<api::Service>(pod.meta.ns),
                                       catalog.In<api::NetworkPolicy>(pod.meta.ns));
  return ties.empty() ? std::nullopt : std::optional(ties.front().Reason());
}

}  // namespace berth::scheduler
