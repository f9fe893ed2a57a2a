#include "scheduler/insight/remedies.h"

#include <algorithm>
#include <set>

namespace berth::scheduler {
namespace {

using Edits = std::vector<Edit>;

constexpr size_t kNodesToSearch = 50;
constexpr size_t kMostRemedies = 3;
constexpr size_t kMostPodsToMove = 3;

void LowerRequest(api::Pod::Spec& spec, const std::string& resource, int64_t amount) {
  if (resource == api::kSlotEgress) {
    spec.bandwidth.egress.request = amount;
  } else if (resource == api::kSlotIngress) {
    spec.bandwidth.ingress.request = amount;
  } else {
    spec.requests.Set(resource, amount);
  }
}

// Down to a figure that a person would write.
int64_t RoundedDown(const Shortage& shortage) {
  const int64_t free = shortage.usage.free;
  const bool is_bandwidth = !resource::IsAllocatable(shortage.id);
  const bool in_bytes =
      shortage.id == resource::kMemory || shortage.id == resource::kEphemeralStorage;
  const int64_t step = is_bandwidth ? 1'000'000 : in_bytes ? 1 << 20 : 1;
  return free - free % step;
}

// Looks for remedies on one node.
class RemedySearch {
 public:
  RemedySearch(Cluster& cluster, const Profile& profile, const api::Pod& pod, const Obstacles& node)
      : cluster_(cluster), profile_(profile), pod_(pod), node_(node) {}

  // Every constraint goes and room is made in one of three ways; then what is needless comes back.
  std::vector<Edits> Run(const EditFilter& is_possible) const {
    std::vector<Edits> found;
    for (const Edits& room : {LowerRequests(), EndReservations(), MovePods()}) {
      Edits edits = DropConstraints();
      edits.insert(edits.end(), room.begin(), room.end());
      if (is_possible) std::erase_if(edits, std::not_fn(std::cref(is_possible)));
      if (!FitsAfter(edits)) continue;
      for (size_t i = edits.size(); i-- > 0;) {
        Edits fewer = edits;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
        if (FitsAfter(fewer)) edits = std::move(fewer);
      }
      const auto moves = std::ranges::count(edits, Edit::Kind::kMovePod, &Edit::kind);
      if (!edits.empty() && std::cmp_less_equal(moves, kMostPodsToMove)) found.push_back(edits);
    }
    return found;
  }

 private:
  Edits DropConstraints() const {
    using enum Edit::Kind;
    Edits edits = {{kUncordon},   {kDropNodeAffinity}, {kDropPodAffinity},
                   {kDropSpread}, {kDropHostPorts},    {kDropClaimPolicy}};
    for (const api::Taint& taint : node_.taints) edits.push_back({kTolerate, taint.key});
    for (const auto& [key, value] : node_.missing_labels) edits.push_back({kDropSelector, key});
    return edits;
  }

  Edits LowerRequests() const {
    Edits edits;
    for (const Shortage& it : node_.shortages) {
      if (const int64_t amount = RoundedDown(it); amount > 0) {
        edits.push_back({Edit::Kind::kLowerRequest, it.resource, amount});
      }
    }
    return edits;
  }

  // Borrowers would stay in the room that came free, and a WhatIf knows nothing of bookings.
  Edits EndReservations() const {
    if (CalendarOf(cluster_).PageOf(node_.row).HasBorrowers()) return {};
    Edits edits;
    for (const Shortage& shortage : node_.shortages) {
      for (const Holding& it : shortage.holdings) {
        if (!it.from) edits.push_back({Edit::Kind::kEndReservation, it.reservation});
      }
    }
    return edits;
  }

  // For each shortage the largest pods, until one is enough: then the smallest that is.
  Edits MovePods() const {
    std::vector<const Resident*> pods;
    std::ranges::copy_if(cluster_.ledger.PodsOn(node_.row), std::back_inserter(pods), IsMovable);
    Edits edits;
    Amounts freed;
    for (const Shortage& shortage : node_.shortages) {
      const auto size = [&](const Resident* it) { return it->amounts[shortage.id]; };
      std::ranges::stable_sort(pods, {}, size);
      const Usage& usage = shortage.usage;
      const int64_t lack = usage.used + usage.held + usage.booked + shortage.wanted - usage.total;
      while (freed[shortage.id] < lack && !pods.empty() && edits.size() <= kMostPodsToMove) {
        const auto enough = std::ranges::lower_bound(pods, lack - freed[shortage.id], {}, size);
        const auto chosen = std::min(enough, pods.end() - 1);
        edits.push_back({Edit::Kind::kMovePod, (*chosen)->pod->meta.Key()});
        freed.Add((*chosen)->amounts);
        pods.erase(chosen);
      }
    }
    return edits;
  }

  // A shield pod, a DaemonSet's pod and a static pod belong to their node.
  static bool IsMovable(const Resident* resident) {
    if (IsShieldPod(*resident) || resident->pod->spec->priority == kStandInPriority) return false;
    const auto& controller = resident->pod->meta.controller;
    return !controller || (controller->kind != "DaemonSet" && controller->kind != "Node");
  }

  void EditCluster(WhatIf& what_if, const Edit& edit) const {
    if (edit.kind == Edit::Kind::kMovePod) {
      const auto pods = cluster_.ledger.PodsOn(node_.row);
      what_if.Remove(**std::ranges::find(pods, edit.subject,
                                         [](const Resident* it) { return it->pod->meta.Key(); }));
    } else if (edit.kind == Edit::Kind::kEndReservation) {
      std::vector<SlotKey> slots;
      for (const SlotKey* slot : cluster_.ledger.SlotsOn(node_.row)) {
        const Hold* hold = FindHold(cluster_, slot->ns, slot->holder_uid);
        if (hold != nullptr && hold->meta().Key() == edit.subject) slots.push_back(*slot);
      }
      for (const SlotKey& slot : slots) what_if.Release(slot);
    }
  }

  bool FitsAfter(const Edits& edits) const {
    api::Pod pod = pod_;
    for (const Edit& edit : edits) EditPod(pod, edit);
    const Amounts amounts = cluster_.ledger.Measure(*pod.spec);
    Cycle cycle(cluster_, profile_, pod, amounts, kLateAttempt);
    if (cycle.PreFilter()) return false;
    WhatIf what_if = cycle.Suppose();
    for (const Edit& edit : edits) EditCluster(what_if, edit);
    return ObstaclesOn(cycle, node_.row).reasons.empty();
  }

  Cluster& cluster_;
  const Profile& profile_;
  const api::Pod& pod_;
  const Obstacles& node_;
};

std::set<Edit::Kind> KindsOf(const Remedy& remedy) {
  const auto kinds = remedy.edits | std::views::transform(&Edit::kind);
  return {kinds.begin(), kinds.end()};
}

}  // namespace

void EditPod(api::Pod& pod, const Edit& edit) {
  api::Placement& placement = pod.spec.Edit().placement;
  switch (edit.kind) {
    using enum Edit::Kind;
    case kUncordon:
      return placement.tolerations.push_back({api::kCordonTaint});
    case kTolerate:
      return placement.tolerations.push_back({edit.subject});
    case kDropSelector:
      return static_cast<void>(placement.node_selector.erase(edit.subject));
    case kDropNodeAffinity:
      return placement.node_affinity.required.reset();
    case kDropPodAffinity:
      return pod.spec.Edit().affinity.clear();
    case kDropSpread:
      return pod.spec.Edit().spread.clear();
    case kDropHostPorts:
      return pod.spec.Edit().ports.clear();
    case kDropClaimPolicy:
      return static_cast<void>(pod.meta.annotations.erase(std::string(api::kClaimPolicyKey)));
    case kLowerRequest:
      return LowerRequest(pod.spec.Edit(), edit.subject, edit.amount);
    case kSetDeadline:
      return static_cast<void>(pod.spec.Edit().time_limit = std::chrono::seconds(edit.amount));
    case kBorrow:
      return static_cast<void>(pod.meta.annotations[std::string(api::kBorrowKey)] = "true");
    case kShortenGrace:
      return static_cast<void>(pod.spec.Edit().grace = std::chrono::seconds(edit.amount));
    case kEndReservation:
    case kMovePod:
      return;
  }
}

std::vector<Remedy> FindRemedies(Cluster& cluster, const Profile& profile, const api::Pod& pod,
                                 std::span<const Obstacles> nodes, const EditFilter& is_possible) {
  // The closest of each group, lest many nodes that no edit helps crowd out a few that one does.
  std::map<std::vector<std::string>, size_t> searched;
  std::vector<Remedy> all;
  for (const Obstacles& node : nodes) {
    if (++searched[node.reasons] > kNodesToSearch) continue;
    for (Edits& edits : RemedySearch(cluster, profile, pod, node).Run(is_possible)) {
      all.push_back({node.node, std::move(edits)});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Remedy& it) { return it.edits.size(); });

  std::vector<Remedy> best;
  for (Remedy& remedy : all) {
    if (best.size() == kMostRemedies) break;
    if (std::ranges::count(best, KindsOf(remedy), KindsOf) == 0) best.push_back(std::move(remedy));
  }
  return best;
}

}  // namespace berth::scheduler
