#include "scheduler/reservations/owner_index.h"

#include <limits>

#include "api/hold_on_delete.h"

namespace berth::scheduler {
namespace {

// A label, an annotation, or else one of these. Were two traits to be spelt alike, there would only
// be more candidates.
constexpr std::string_view kEveryPod = "*";
constexpr std::string_view kPodName = "*pod";
constexpr std::string_view kControllerName = "*controller";
constexpr std::string_view kPlaceholder = "*placeholder";

std::string Trait(std::string_view ns, std::string_view key, std::string_view value = {}) {
  return fmt::format("{}/{}={}", ns, key, value);
}

}  // namespace

void OwnerIndex::Set(const api::ObjectMeta& reservation,
                     const std::vector<api::Reservation::Owner>& owners) {
  Remove(reservation.uid);
  for (const api::Reservation::Owner& owner : owners) {
    for (std::string& trait : TraitsOf(reservation.ns, owner)) {
      if (uids_[trait].insert(reservation.uid).second)
        traits_[reservation.uid].push_back(std::move(trait));
    }
  }
}

void OwnerIndex::Remove(const std::string& reservation_uid) {
  const auto filed = traits_.extract(reservation_uid);
  if (!filed) return;
  for (const std::string& trait : filed.mapped()) {
    std::set<std::string>& uids = uids_.at(trait);
    uids.erase(reservation_uid);
    if (uids.empty()) uids_.erase(trait);
  }
}

std::set<std::string> OwnerIndex::Candidates(const ControllerChain& chain) const {
  const api::ObjectMeta& pod = chain.pod;
  std::set<std::string> found;
  const auto look_under = [&](std::string_view key, std::string_view value = {}) {
    if (const auto* uids = api::Find(uids_, Trait(pod.ns, key, value))) {
      found.insert(uids->begin(), uids->end());
    }
  };
  if (uids_.empty()) return found;
  look_under(kEveryPod);
  look_under(kPodName, pod.name);
  look_under(kPlaceholder, api::PlaceholderOf(pod.annotations));
  if (pod.controller) look_under(kControllerName, pod.controller->name);
  if (chain.above) look_under(kControllerName, chain.above->name);
  for (const auto& [key, value] : pod.labels) look_under(key, value);
  for (const auto& [key, value] : pod.annotations) {
    if (value.size() <= api::Reservation::Annotations::kLongestValue) look_under(key, value);
  }
  return found;
}

OwnerIndex::Traits OwnerIndex::TraitsOf(const std::string& ns,
                                        const api::Reservation::Owner& owner) const {
  using R = api::Reservation;
  if (const auto* it = std::get_if<R::PodName>(&owner)) return {Trait(ns, kPodName, it->name)};
  if (const auto* it = std::get_if<R::Controller>(&owner)) {
    return {Trait(ns, kControllerName, it->name)};
  }
  if (const auto* it = std::get_if<R::Placeholder>(&owner)) {
    return {Trait(ns, kPlaceholder, it->key)};
  }
  if (const auto* it = std::get_if<R::Annotations>(&owner))
    return RarestOf(ns, api::LabelSelector::Exactly(it->all));
  return RarestOf(ns, std::get<api::LabelSelector>(owner));
}

// Any `In` requirement would do. The least used keeps `tier: web` from becoming everyone's.
OwnerIndex::Traits OwnerIndex::RarestOf(const std::string& ns,
                                        const api::LabelSelector& selector) const {
  Traits rarest = {Trait(ns, kEveryPod)};
  size_t fewest = std::numeric_limits<size_t>::max();
  for (const api::Requirement& requirement : selector.requirements) {
    if (requirement.op != api::Requirement::Operator::kIn) continue;
    Traits traits;
    size_t filed = 0;
    for (const std::string& value : requirement.values) {
      const auto* uids = api::Find(uids_, traits.emplace_back(Trait(ns, requirement.key, value)));
      if (uids != nullptr) filed += uids->size();
    }
    if (filed >= fewest) continue;
    fewest = filed;
    rarest = std::move(traits);
  }
  return rarest;
}

}  // namespace berth::scheduler
