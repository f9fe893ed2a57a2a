#include "testing/simulation/tally.h"

#include <algorithm>

#include "api/gang.h"

namespace berth::scheduler::simulation {
namespace {

bool IsLive(const Store& store, const api::Reservation& reservation,
            const api::Reservation::Slot& slot) {
  if (slot.pod_uid.empty()) return true;
  const auto promised = store.Find<api::Pod>(
      api::ObjectMeta{.ns = reservation.meta.ns, .name = slot.pod_name, .uid = slot.pod_uid});
  return promised && promised->node_name.empty();
}

bool IsAdopted(const Store& store, const api::Pod& pod) {
  return std::ranges::any_of(store.All<api::Reservation>(), [&](const auto& it) {
    return std::ranges::any_of(it->status.slots, [&](const auto& slot) {
      return std::ranges::count(slot.adopted, pod.meta.uid) != 0;
    });
  });
}

api::Resources IdlePart(const Store& store, const Tally& tally, const api::Reservation& reservation,
                        const api::Reservation::Slot& slot) {
  const api::Claim claim{reservation.meta.name, reservation.meta.uid, slot.id};
  api::Resources idle = slot.size;
  for (const api::Pod* pod : tally.pods) {
    const bool is_in_it =
        std::ranges::count(slot.adopted, pod->meta.uid) != 0 ||
        (api::Claim::Of(pod->meta.annotations) == claim && !IsAdopted(store, *pod));
    if (is_in_it) idle = idle.Without(pod->spec->requests);
  }
  return idle;
}

bool IsOpenTo(const LiveSlot& live, const api::Pod& pod) {
  const api::Reservation::Slot& slot = *live.slot;
  const bool is_full =
      std::ranges::any_of(slot.size, [&](const auto& it) { return live.idle[it.first] == 0; });
  return !api::IsFinal(live.reservation->status.phase) && !slot.gathering && !is_full &&
         (slot.pod_uid.empty() || slot.pod_uid == pod.meta.uid) &&
         Owns(pod.meta, *live.reservation);
}

bool MayBeRepelled(const Store& store, const api::Pod& pod) {
  return std::ranges::any_of(store.All<api::Pod>(), [&](const Ptr<api::Pod>& other) {
    return std::ranges::any_of(other->spec->affinity, [&](const api::AffinityTerm& term) {
      return term.anti && term.selector->Matches(pod.meta.labels);
    });
  });
}

}  // namespace

bool Exceeds(const api::Resources& load, const api::Resources& limit, const api::Resources& among) {
  return std::ranges::any_of(among,
                             [&](const auto& it) { return load[it.first] > limit[it.first]; });
}

bool Owns(const api::ObjectMeta& pod, const api::Reservation& reservation) {
  const auto matches = [&](const api::Reservation::Owner& owner) {
    if (const auto* it = std::get_if<api::LabelSelector>(&owner)) return it->Matches(pod.labels);
    if (const auto* it = std::get_if<api::Reservation::PodName>(&owner))
      return it->name == pod.name;
    if (const auto* it = std::get_if<api::Reservation::Annotations>(&owner))
      return std::ranges::includes(pod.annotations, it->all);
    return pod.controller &&
           pod.controller->name == std::get<api::Reservation::Controller>(owner).name;
  };
  return pod.ns == reservation.meta.ns && std::ranges::any_of(reservation.spec.owners, matches);
}

Tally Tally::Of(const Store& store, const api::Node& node) {
  Tally tally;
  for (const Ptr<api::Pod>& pod : store.All<api::Pod>()) {
    if (pod->node_name != node.meta.name) continue;
    tally.pods.push_back(pod.get());
    tally.used += pod->spec->requests;
  }
  api::Resources sought;
  for (const Ptr<api::Reservation>& reservation : store.All<api::Reservation>()) {
    for (const api::Reservation::Slot& slot : reservation->status.slots) {
      if (slot.node != node.meta.name || !IsLive(store, *reservation, slot)) continue;
      tally.slots.push_back({reservation.get(), &slot, IdlePart(store, tally, *reservation, slot)});
      (slot.gathering ? sought : tally.held_idle) += tally.slots.back().idle;
    }
  }
  tally.used += tally.held_idle;
  const api::Resources lacking = sought.Without(node.allocatable.Without(tally.used));
  tally.used += sought.Without(lacking);
  return tally;
}

QuotaTally QuotaTally::Of(const Store& store, const std::string& ns, const std::string& resource) {
  const bool of_pods = resource == api::kPods;
  QuotaTally tally;
  for (const Ptr<api::Pod>& pod : store.All<api::Pod>()) {
    if (pod->meta.ns != ns) continue;
    const int64_t use = of_pods ? 1 : pod->spec->requests[resource];
    tally.pods += use;
    const auto is_owned = [&](const auto& it) { return Owns(pod->meta, *it); };
    if (pod->node_name.empty() && std::ranges::any_of(store.All<api::Reservation>(), is_owned)) {
      tally.waiting_owners += use;
    }
  }
  for (const Ptr<api::Node>& node : store.All<api::Node>()) {
    for (const LiveSlot& it : Tally::Of(store, *node).slots) {
      if (it.reservation->meta.ns != ns) continue;
      const api::Reservation::Status& status = it.reservation->status;
      const bool is_empty =
          it.idle == it.slot->size &&
          (!it.idle.empty() || status.usage[it.slot - status.slots.data()].pods == 0);
      tally.idle += of_pods ? static_cast<int64_t>(is_empty) : it.idle[resource];
    }
  }
  return tally;
}

bool PlainlyFits(const Store& store, const api::Pod& pod, const api::Node& node,
                 const Tally& tally) {
  const api::Pod::Spec& spec = *pod.spec;
  if (pod.meta.labels.contains(api::kGangNameKey) || !spec.affinity.empty() ||
      !spec.spread.empty() || node.unschedulable || spec.placement.IsRepelledBy(node.taints) ||
      !spec.placement.Selects(node.meta) || MayBeRepelled(store, pod)) {
    return false;
  }

  api::Resources used = tally.used;
  used += spec.requests;
  std::vector<const api::Pod*> ahead;
  for (const Ptr<api::Pod>& other : store.All<api::Pod>()) {
    const bool is_ahead = other->nominated_node == node.meta.name && other.get() != &pod &&
                          other->spec->priority >= spec.priority;
    if (is_ahead) used += ahead.emplace_back(other.get())->spec->requests;
    const bool shares_port = !spec.ports.empty() && spec.ports == other->spec->ports;
    if (shares_port && (is_ahead || other->node_name == node.meta.name)) return false;
  }

  const api::ClaimPolicy policy = api::ClaimPolicyOf(pod.meta.annotations).value();
  const auto fits_in = [&](const LiveSlot& live) {
    const auto is_rival = [&](const api::Pod* it) { return Owns(it->meta, *live.reservation); };
    const bool needs_no_more = !Exceeds(tally.used, node.allocatable, spec.requests) &&
                               live.idle.Contains(spec.requests) &&
                               std::ranges::none_of(ahead, is_rival);
    api::Resources own = live.idle;  // With what the Reservation's other slots would lend.
    for (const LiveSlot& it : tally.slots) {
      const bool lends = &it != &live && it.reservation == live.reservation &&
                         !it.slot->gathering && it.slot->pod_uid.empty();
      if (lends) own += it.idle;
    }
    return IsOpenTo(live, pod) &&
           (needs_no_more ||
            node.allocatable.Contains(used.Without(ahead.empty() ? own : live.idle)));
  };
  return (policy != api::ClaimPolicy::kRequire && node.allocatable.Contains(used)) ||
         (policy != api::ClaimPolicy::kNever && std::ranges::any_of(tally.slots, fits_in));
}

}  // namespace berth::scheduler::simulation
