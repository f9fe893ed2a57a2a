#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/reservation.h"
#include "scheduler/reservations/controller_chain.h"

namespace berth::scheduler {

// Narrows down which Reservations a pod may own, so that others cost it nothing. Each entry of
// `spec.owners` is filed under a trait that its pods must have: a label, a controller, a name.
class OwnerIndex {
 public:
  void Set(const api::ObjectMeta& reservation, const std::vector<api::Reservation::Owner>& owners);
  void Remove(const std::string& reservation_uid);

  // The UIDs of all that the pod owns, and perhaps of others.
  std::set<std::string> Candidates(const ControllerChain& chain) const;

 private:
  using Traits = std::vector<std::string>;

  Traits TraitsOf(const std::string& ns, const api::Reservation::Owner& owner) const;
  Traits RarestOf(const std::string& ns, const api::LabelSelector& selector) const;

  std::unordered_map<std::string, std::set<std::string>> uids_;  // By trait.
  std::map<std::string, Traits> traits_;                         // By UID.
};

}  // namespace berth::scheduler
