#include "scheduler/reservations/adoptions.h"

#include "api/reservation.h"

namespace berth::scheduler {

std::optional<SlotKey> SlotClaimedBy(const api::Pod& bound) {
  const std::optional<api::Claim> claim = api::Claim::Of(bound.meta.annotations);
  if (!claim) return std::nullopt;
  return SlotKey{claim->reservation_uid, claim->slot, bound.meta.ns, bound.node_name};
}

void Adoptions::Add(const std::string& pod_uid, const SlotKey& slot) {
  by_pod_[pod_uid] = slot;
  Recount(pod_uid);
}

void Adoptions::Remove(const std::string& pod_uid, const SlotKey& slot) {
  const SlotKey* known = api::Find(by_pod_, pod_uid);
  if (known == nullptr || *known != slot) return;
  by_pod_.erase(pod_uid);
  Recount(pod_uid);
}

std::optional<SlotKey> Adoptions::SlotOf(const api::Pod& bound) const {
  const SlotKey* adopter = api::Find(by_pod_, bound.meta.uid);
  const bool is_adopted =
      adopter != nullptr && adopter->ns == bound.meta.ns && adopter->node == bound.node_name;
  return is_adopted ? *adopter : SlotClaimedBy(bound);
}

void Adoptions::Recount(const std::string& pod_uid) {
  const Resident* resident = ledger_.FindPod(pod_uid);
  if (resident == nullptr || resident->pod->node_name.empty()) return;
  const PodPtr pod = resident->pod;
  ledger_.SetPod(pod, pod->node_name, SlotOf(*pod));
}

}  // namespace berth::scheduler
