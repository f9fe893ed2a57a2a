#include "scheduler/reservations/terms.h"

#include <algorithm>

#include "api/autoscaling.h"
#include "api/offloading.h"
#include "api/shield_pod.h"

namespace berth::scheduler {
namespace {

bool Forbids(const api::ResourceQuota& quota, const api::Reservation::Spec& spec) {
  const bool goes_by_class =
      std::ranges::count(quota.scopes, quota.kPriorityClassScope, &api::Requirement::key) != 0;
  return goes_by_class && quota.Counts({spec.priority_class}) &&
         std::ranges::any_of(quota.entries, [&](const api::ResourceQuota::Entry& it) {
           return it.hard == 0 && (it.resource == api::kPods || spec.size[it.resource] > 0);
         });
}

// Empty if it may have it.
std::string WhyNotOfClass(const std::string& ns, const api::Reservation::Spec& spec,
                          const api::PriorityClass& wanted, const Catalog& catalog) {
  const std::string& name = wanted.meta.name;
  if (wanted.value > api::ShieldPod::kPriority) return name + " is a system class";
  if (name == api::ShieldPod::kPriorityClass) return name + " is for Berth's shields";
  for (const auto& quota : catalog.In<api::ResourceQuota>(ns)) {
    if (!Forbids(*quota, spec)) continue;
    return fmt::format("ResourceQuota {} allows no pod of class {}", quota->meta.name, name);
  }
  return {};
}

}  // namespace

bool DoPodsTolerateTheirResources(const api::PriorityClass* shields_class) {
  return shields_class != nullptr &&
         api::Get(shields_class->meta.annotations, api::kResourceTolerationKey) == "true";
}

Terms Terms::Of(const api::Reservation& reservation, const api::Reservation::Spec& spec,
                const Catalog& catalog) {
  Terms terms;
  terms.tolerates_its_resources = DoPodsTolerateTheirResources(
      catalog.Find<api::PriorityClass>(std::string(api::ShieldPod::kPriorityClass)).get());
  std::optional<int64_t> max_priority;
  const auto ns = catalog.Find<api::Namespace>(reservation.meta.ns);
  // Until the namespace is known, slots that are at a peer stay there.
  terms.may_offload =
      spec.placement.may_offload && (!ns || api::NamespaceOffloads(ns->meta.labels));
  for (const auto& policy : catalog.All<api::ReservationPolicy>()) {
    // Until the namespace's labels are known, any policy may be meant for it.
    if (ns && !policy->namespaces.Matches(ns->meta.labels)) continue;
    if (const auto most = policy->max_priority) {
      max_priority = std::min(*most, max_priority.value_or(*most));
    }
    if (const auto most = policy->max_lifetime; most && ns) {
      terms.max_lifetime = std::min(*most, terms.max_lifetime.value_or(*most));
    }
    if (!policy->max_held.empty()) terms.caps.push_back(policy);
  }

  const api::Reservation::Status& status = reservation.status;
  terms.keeps_a_pods_room = spec.replaces && reservation.meta.generation <= 1 &&
                            (status.observed_generation == 0 || !status.slots.empty());
  terms.counts_as = {{.has_deadline = spec.replaces && spec.replaces->has_deadline}};
  if (const api::PriorityClass* usual = DefaultClassAmong(catalog.All<api::PriorityClass>())) {
    terms.priority = usual->value;
    terms.counts_as.back().priority_class = usual->meta.name;
  }
  if (const auto wanted = catalog.Find<api::PriorityClass>(spec.priority_class)) {
    std::string refusal = WhyNotOfClass(reservation.meta.ns, spec, *wanted, catalog);
    if (refusal.empty()) {
      // Nobody can preempt idle room, so a quota for preemptible work can't buy it alone.
      if (wanted->value < terms.priority) terms.counts_as.push_back(terms.counts_as.back());
      terms.counts_as.back().priority_class = wanted->meta.name;
    }
    if (refusal.empty() || (max_priority && ns)) {
      terms.priority = std::min(wanted->value, api::ShieldPod::kPriority - 1);
      terms.may_preempt = spec.may_preempt && wanted->may_preempt;
    } else {
      terms.class_refusal = std::move(refusal);
    }
  }
  terms.priority = std::min(terms.priority, max_priority.value_or(terms.priority));
  return terms;
}

bool Terms::Caps(std::string_view resource) const {
  return std::ranges::any_of(caps, [&](const auto& it) { return it->max_held.contains(resource); });
}

bool Terms::PassesACap(const api::Resources& total, const api::Resources& size) const {
  for (const auto& policy : caps) {
    for (const auto& [name, most] : policy->max_held) {
      if (size[name] > 0 && total[name] > most) return true;
    }
  }
  return false;
}

}  // namespace berth::scheduler
