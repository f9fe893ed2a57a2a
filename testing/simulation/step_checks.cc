#include "testing/simulation/step_checks.h"

#include <algorithm>

#include "scheduler/reservations/calendar/calendar.h"
#include "testing/simulation/group_checks.h"
#include "testing/simulation/tally.h"

namespace berth::scheduler::simulation {
namespace {

// The pods on the node that the leader knows of or put there, and those that it may yet.
api::Resources PodsAnsweredFor(const Store& store, Replica& leader, const std::string& node) {
  const std::vector<const Bind*> under_way = leader.executor().BindingsUnderWay();
  api::Resources total;
  for (const PodPtr& pod : store.All<api::Pod>()) {
    bool counts = false;
    if (pod->node_name == node) {
      const PodPtr shown = leader.watches().Find<api::Pod>(pod->meta);
      counts = (shown && shown->node_name == node) || leader.executor().HasPlaced(pod->meta.uid);
    } else if (pod->node_name.empty()) {
      counts = std::ranges::any_of(under_way, [&](const Bind* it) {
        return it->node == node && it->pod->meta.uid == pod->meta.uid;
      });
    }
    if (counts) total += pod->spec->requests;
  }
  return total;
}

api::Resources ShieldsAnsweredFor(const Store& store, Replica& leader, const std::string& node) {
  std::vector<const api::ShieldPod*> shield_pods = leader.executor().ShieldPodsUnderWay();
  for (const Ptr<api::ShieldPod>& shield_pod : store.All<api::ShieldPod>()) {
    if (leader.watches().Find<api::ShieldPod>(shield_pod->meta) ||
        leader.executor().HasPlaced(shield_pod->meta.uid)) {
      shield_pods.push_back(shield_pod.get());
    }
  }
  api::Resources total;
  std::set<std::string_view> names;
  for (const api::ShieldPod* it : shield_pods) {
    const bool takes_room = it->role == api::ShieldPod::Role::kShield && !it->finished;
    if (takes_room && it->node == node && names.insert(it->meta.name).second) total += it->size;
  }
  return total;
}

// Were it otherwise, a kubelet could fail a pod or a shield.
Result<> CheckAllocatable(const Store& store, Replica& leader, const std::string& name,
                          const api::Resources& added) {
  const Ptr<api::Node> node = leader.watches().Find<api::Node>(name);
  if (!node) return Fail("past allocatable: there is no node {}", name);
  api::Resources load = PodsAnsweredFor(store, leader, name);
  load += ShieldsAnsweredFor(store, leader, name);
  if (!Exceeds(load, node->allocatable, added)) return {};
  return Fail("past allocatable: {} has [{}], and may get [{}]", name, node->allocatable.ToString(),
              load.ToString());
}

Result<> CheckHeldRoomIsLeft(const Store& store, Replica& leader, const Bind& bind) {
  if (CalendarOf(leader.engine().cluster()).PageOf(bind.node).HasBorrowers()) return {};
  api::Resources idle;
  for (const auto& holds : AllHolds(leader.engine().cluster()) | std::views::values) {
    for (const Hold& hold : holds | std::views::values) {
      for (const Hold::Slot& slot : hold.UnspentSlots()) {
        if (slot.node != bind.node || slot.gathering || !slot.pod_uid.empty()) continue;
        api::Resources claimed;
        for (const Resident* it : hold.RoomOf(slot).pods) claimed += it->pod->spec->requests;
        idle += slot.size.Without(claimed);
      }
    }
  }
  api::Resources used = PodsAnsweredFor(store, leader, bind.node);
  used += idle;
  if (!Exceeds(used, leader.watches().Find<api::Node>(bind.node)->allocatable, idle)) return {};
  return Fail("slot to a stranger: {} takes held room on {}", bind.pod->meta.Key(), bind.node);
}

Result<> CheckClaim(const Store& store, const Replica& leader, const Bind& bind) {
  const api::ObjectMeta& pod = bind.pod->meta;
  const bool overwrites = bind.annotations.contains(api::kClaimedKey);
  const auto claim = api::Claim::Of(overwrites ? bind.annotations : pod.annotations);
  const api::ClaimPolicy policy = api::ClaimPolicyOf(pod.annotations).value();
  if (policy == (claim ? api::ClaimPolicy::kNever : api::ClaimPolicy::kRequire)) {
    return Fail("slot to a stranger: {} is bound against its claim policy", pod.Key());
  }
  if (!claim) return {};

  const api::ObjectMeta meta{
      .ns = pod.ns, .name = claim->reservation_name, .uid = claim->reservation_uid};
  const ReservationPtr shown = leader.watches().Find<api::Reservation>(meta);
  const PodPtr claimant = leader.watches().Find<api::Pod>(pod);
  if (!shown || !claimant || !Owns(claimant->meta, *shown)) {
    return Fail("slot to a stranger: {} is no owner of {}", pod.Key(), claim->ToString());
  }

  const ReservationPtr stored = store.Find<api::Reservation>(meta);
  if (!stored || stored->spec.reuse == api::Reservation::Reuse::kPool ||
      std::ranges::any_of(stored->status.slots, [&](const Hold::Slot& it) {
        return it.id == claim->slot && it.node == bind.node && it.pod_uid == pod.uid;
      })) {
    return {};
  }
  return Fail("claim not stored: {} is bound to {}", pod.Key(), claim->ToString());
}

// A pod that borrows nothing has until the end that it was told, or that its Reservation has now.
Result<> CheckEviction(const Replica& leader, const api::Pod& pod, Time now) {
  if (!api::Get(pod.meta.annotations, api::kBorrowedKey).empty()) return {};
  Time end = api::ParseTime(api::Get(pod.meta.annotations, api::kEndsAtKey)).value_or(Time::max());
  if (const auto claim = api::Claim::Of(pod.meta.annotations)) {
    const api::ObjectMeta meta{
        .ns = pod.meta.ns, .name = claim->reservation_name, .uid = claim->reservation_uid};
    if (const ReservationPtr its = leader.watches().Find<api::Reservation>(meta))
      end = std::min({end, its->Expiry().value_or(end), its->status.ends_at.value_or(end)});
  }
  if (now + pod.spec->grace + std::chrono::seconds(10) >= end) return {};
  return Fail("evicted early: {} has until {}", pod.meta.Key(), Seconds(end.time_since_epoch()));
}

// In the outlooks for which the calendar keeps forecasts.
Result<> CheckSurcharges(const Cluster& cluster, NodeIndex node) {
  const Calendar& calendar = CalendarOf(cluster);
  const Page& page = calendar.PageOf(node);
  std::vector<Outlook> outlooks(1);
  for (const Page::Slot& it : page.slots | std::views::values)
    outlooks.push_back({.lender = it.hold});
  for (const Page::Booking& it : page.bookings | std::views::values) {
    outlooks.push_back({.window = {.until = it.window.from}});
    outlooks.push_back({.window = {.until = it.window.until}, .lender = it.hold});
  }
  for (const Outlook& outlook : outlooks) {
    if (calendar.SurchargeOn(node, outlook) != calendar.FreshSurchargeOn(node, outlook))
      return Fail("stale count: the surcharge of {}", cluster.nodes().Name(node));
  }
  return {};
}

}  // namespace

Result<> CheckDecisions(const World& world, Replica& leader, const Decisions& decisions) {
  const Store& store = world.store;
  // A pod that is turned back opens its slot again, which the next step has yet to judge.
  const bool may_have_reopened = std::ranges::any_of(
      decisions, [](const Decision& it) { return it.As<ReportUnscheduled>() != nullptr; });
  Result<> verdict;
  for (const Decision& decision : decisions) {
    if (const auto* bind = decision.As<Bind>()) {
      verdict = CheckAllocatable(store, leader, bind->node, bind->pod->spec->requests);
      if (verdict) verdict = CheckClaim(store, leader, *bind);
      if (verdict) verdict = CheckGangIsWhole(leader, *bind, world.BerthsNow());
      if (verdict && !may_have_reopened) verdict = CheckHeldRoomIsLeft(store, leader, *bind);
    } else if (const auto* eviction = decision.As<EvictPod>()) {
      verdict = CheckEviction(leader, *eviction->pod, world.BerthsNow());
    } else if (const auto* raise = decision.As<CreateShieldPod>();
               raise != nullptr && raise->shield_pod.role == api::ShieldPod::Role::kShield) {
      verdict = CheckAllocatable(store, leader, raise->shield_pod.node, raise->shield_pod.size);
    }
    if (!verdict) break;
  }
  return verdict;
}

Result<> CheckCounts(Cluster& cluster) {
  for (const auto& [ns, holds] : AllHolds(cluster)) {
    const UseCounts afresh;
    const NamespaceUse& kept = UseOf(cluster, ns);
    const NamespaceUse& fresh = afresh.Of(cluster, ns);
    const auto has_its_amount = [&](const auto& it) {
      return it.second == (fresh.held.contains(it.first) ? fresh.held.at(it.first) : 0);
    };
    if (kept.lines.size() != fresh.lines.size() || kept.idle != fresh.idle ||
        kept.bound_pods != fresh.bound_pods || kept.pending_pods != fresh.pending_pods ||
        kept.held.size() < fresh.held.size() || !std::ranges::all_of(kept.held, has_its_amount) ||
        !std::ranges::includes(kept.asking, fresh.asking)) {
      return Fail("stale count: the use of namespace {}", ns);
    }
    for (const Hold& hold : holds | std::views::values) {
      if (hold.SlotsByClass() != SlotClasses().Of(hold, cluster.ledger))
        return Fail("stale count: the classes of the slots of {}", hold.meta().Key());
    }
  }
  for (NodeIndex node = 0; node < cluster.nodes().rows(); ++node) {
    if (Result<> verdict = CheckSurcharges(cluster, node); !verdict) return verdict;
  }
  return {};
}

ClaimRegister::ClaimRegister(Store& store) {
  store.OnChange<api::Reservation>([this](const auto& old, const auto& now) {
    if (!old && now->spec.reuse == api::Reservation::Reuse::kOnce) once_uids_.insert(now->meta.uid);
  });
  store.OnChange<api::Pod>([this](const auto& old, const auto& now) {
    if (old && now && old->node_name != now->node_name) Enter(*now);
  });
}

void ClaimRegister::Enter(const api::Pod& pod) {
  const std::optional<api::Claim> claim = api::Claim::Of(pod.meta.annotations);
  if (!claim || !once_uids_.contains(claim->reservation_uid)) return;
  const auto [first, last] = pods_by_claim_.equal_range(claim->ToString());
  for (const auto& [slot, other] : std::ranges::subrange(first, last)) {
    verdict_ = Fail("slot given twice: {} went to {} and to {}", slot, other.Key(), pod.meta.Key());
  }
  pods_by_claim_.emplace(claim->ToString(), pod.meta);
}

}  // namespace berth::scheduler::simulation
