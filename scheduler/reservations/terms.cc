#include "scheduler/reservations/terms.h"

#include <algorithm>

namespace berth::scheduler {

Terms Terms::Of(const api::Reservation& reservation, const Catalog& catalog) {
  Terms terms;
  if (const auto granted = catalog.Find<api::PriorityClass>(reservation.spec.priority_class)) {
    terms.priority = granted->value;
    terms.may_preempt = reservation.spec.may_preempt && granted->may_preempt;
  }

  const auto ns = catalog.Find<api::Namespace>(reservation.meta.ns);
  for (const auto& policy : catalog.All<api::ReservationPolicy>()) {
    // Until the namespace's labels are known, any policy may be meant for it.
    if (ns && !policy->namespaces.Matches(ns->meta.labels)) continue;
    terms.priority = std::min(terms.priority, policy->max_priority.value_or(terms.priority));
    if (const auto most = policy->max_lifetime; most && ns) {
      terms.max_lifetime = std::min(*most, terms.max_lifetime.value_or(*most));
    }
    if (!policy->max_held.empty()) terms.caps.push_back(policy);
  }
  return terms;
}

std::optional<std::string> Terms::CapPassedBy(const api::Resources& total,
                                              const api::Resources& size) const {
  for (const auto& policy : caps) {
    for (const auto& [name, most] : policy->max_held) {
      if (size[name] == 0 || total[name] <= most) continue;
      return fmt::format(
          "ReservationPolicy {} lets this namespace hold {}", policy->meta.name,
          most == 0 ? "no " + name : "at most " + api::Resources{{name, most}}.ToString());
    }
  }
  return std::nullopt;
}

}  // namespace berth::scheduler
