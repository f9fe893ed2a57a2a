#include "testing/simulation/rest_checks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "testing/simulation/describe.h"
#include "testing/simulation/group_checks.h"
#include "testing/simulation/replica.h"
#include "testing/simulation/tally.h"

namespace berth::scheduler::simulation {
namespace {

using Facts = std::set<std::string>;

bool HasAssumedPods(const Store& store, const Engine& engine) {
  return std::ranges::any_of(store.All<api::Pod>(), [&](const PodPtr& pod) {
    return pod->node_name.empty() && engine.cluster().ledger.FindPod(pod->meta.uid) != nullptr;
  });
}

// For a pod that outranks a waiting slot. That lasts for a time, and only in memory.
bool IsGivingATurn(const Engine& engine) {
  return !std::ranges::all_of(
      engine.cluster().nominations.by_node() | std::views::values | std::views::join,
      &Nomination::IsByPreemption);
}

// A pod that outranks one whose turn it is may take that room. A rebuilt engine gives turns that
// the live one has long given, while the taker may have been backing off.
bool TakesAnothersTurn(const Bind& bind, const std::map<std::string, std::string>& turns) {
  return !turns.contains(bind.pod->meta.uid) &&
         std::ranges::count(turns | std::views::values, bind.node) > 0;
}

// Whether the ledger sets room aside that the store doesn't show.
bool IsAheadOfTheStore(const Store& store, const Engine& engine) {
  const auto bound = std::ranges::count_if(store.All<api::Pod>(),
                                           [](const PodPtr& it) { return !it->node_name.empty(); });
  const bool awaits_another_scheduler =
      std::cmp_greater(engine.cluster().ledger.pod_count(), bound);
  return HasAssumedPods(store, engine) || awaits_another_scheduler || IsGivingATurn(engine);
}

bool HasAnOpenPromise(const Store& store, const api::Reservation& reservation) {
  return std::ranges::any_of(reservation.status.slots, [&](const Hold::Slot& it) {
    const PodPtr pod = store.Find<api::Pod>(
        api::ObjectMeta{.ns = reservation.meta.ns, .name = it.pod_name, .uid = it.pod_uid});
    return pod && pod->node_name.empty();
  });
}

Result<> CheckQuotas(const Store& store) {
  for (const Ptr<api::ResourceQuota>& quota : store.All<api::ResourceQuota>()) {
    const api::ResourceQuota::Entry& entry = quota->entries.front();
    const auto waives = [&](const auto& policy) {
      return policy->max_held.contains(entry.resource);
    };
    if (std::ranges::any_of(store.All<api::ReservationPolicy>(), waives)) continue;
    const auto [pods, waiting_owners, idle] = QuotaTally::Of(store, quota->meta.ns, entry.resource);
    // An owner and the slot that it waits for count once, and pods alone may be past a new quota.
    if (idle <= waiting_owners || pods - waiting_owners + idle <= entry.hard) continue;
    return Fail("past quota: {} allows {}; pods use {} and {} is held idle", quota->meta.Key(),
                entry.hard, pods, idle);
  }
  return {};
}

// An adopted pod is in one slot, and no owner runs outside a Pool that has an idle slot beside it.
Result<> CheckAdoptions(const Tally& tally) {
  for (const api::Pod* pod : tally.pods) {
    const auto has_adopted_it = [&](const LiveSlot& it) {
      return std::ranges::count(it.slot->adopted, pod->meta.uid) != 0;
    };
    const auto has_its_claim = [&](const LiveSlot& it) {
      const api::ObjectMeta& holder = it.reservation->meta;
      return api::Claim::Of(pod->meta.annotations) ==
             api::Claim{holder.name, holder.uid, it.slot->id};
    };
    const auto adopters = std::ranges::count_if(tally.slots, has_adopted_it);
    if (adopters > 1)
      return Fail("held twice: {} is adopted by {} slots", pod->meta.Key(), adopters);
    const bool could_claim = pod->spec->scheduler_name == kBuiltInProfile && !pod->meta.deleted &&
                             api::ClaimPolicyOf(pod->meta.annotations) != api::ClaimPolicy::kNever;
    if (adopters == 1 || !could_claim || std::ranges::any_of(tally.slots, has_its_claim)) continue;
    for (const auto& [reservation, slot, idle] : tally.slots) {
      if (!reservation->spec.adopt || slot->gathering || idle != slot->size || idle.empty() ||
          !Owns(pod->meta, *reservation))
        continue;
      return Fail("held twice: {} runs beside the idle {} of {}", pod->meta.Key(), Describe(*slot),
                  reservation->meta.Key());
    }
  }
  return {};
}

Result<> CheckBooks(const Engine& engine, const api::Node& node, const Tally& tally) {
  const Ledger& ledger = engine.cluster().ledger;
  const NodeIndex row = ledger.nodes().Find(node.meta.name).value();
  const api::Resources booked = {{api::kCpu, ledger.Used(resource::kCpu)[row]},
                                 {api::kMemory, ledger.Used(resource::kMemory)[row]}};
  if (booked != tally.used) {
    return Fail("wrong books: the ledger has [{}] on {}, and the store [{}]", booked.ToString(),
                node.meta.name, tally.used.ToString());
  }
  if (Exceeds(tally.used, node.allocatable, tally.held_idle)) {
    return Fail("past allocatable: {} has [{}], and with its slots uses [{}]", node.meta.name,
                node.allocatable.ToString(), tally.used.ToString());
  }
  return {};
}

// Returns how many covers the node's slots have.
Result<int64_t> CheckShieldPods(const Store& store, const Tally& tally) {
  int64_t count = 0;
  for (const auto& [reservation, slot, idle] : tally.slots) {
    api::Resources covered;
    for (const Ptr<api::ShieldPod>& it : store.All<api::ShieldPod>()) {
      if (it->reservation != reservation->meta.Key() || it->slot != slot->id ||
          it->node != slot->node)
        continue;
      covered += it->size;
      ++count;
    }
    if (covered != idle) {
      return Fail("wrong shields: {} {} has [{}] idle, and [{}] shielded", reservation->meta.Key(),
                  Describe(*slot), idle.ToString(), covered.ToString());
    }
  }
  return count;
}

Result<> CheckNodes(const World& world, const Engine& engine) {
  const Store& store = world.store;
  int64_t left_over = std::ranges::count_if(store.All<api::ShieldPod>(), [](const auto& it) {
    return it->role != api::ShieldPod::Role::kPending;
  });
  for (const Ptr<api::Node>& node : store.All<api::Node>()) {
    const Tally tally = Tally::Of(store, *node);
    if (Result<> books = CheckBooks(engine, *node, tally); !books) return books;
    if (Result<> adoptions = CheckAdoptions(tally); !adoptions) return adoptions;
    const Result<int64_t> shield_pods = world.has_shields ? CheckShieldPods(store, tally) : 0;
    if (!shield_pods) return Fail(shield_pods.error());
    left_over -= *shield_pods;
  }
  if (left_over != 0) return Fail("wrong shields: {} are left over", left_over);
  return {};
}

void AddFactsOfHolds(const Cluster& cluster, Facts& facts) {
  for (const auto& holds : AllHolds(cluster) | std::views::values) {
    for (const Hold& hold : holds | std::views::values) {
      facts.insert(fmt::format("{} {}", hold.meta().Key(), hold.HasEnded() ? "is over" : "lives"));
      for (const Hold::Slot& slot : hold.UnspentSlots()) {
        facts.insert(fmt::format("{} has {}", hold.meta().Key(), Describe(slot)));
      }
    }
  }
}

Facts FactsOfShieldPods(const Engine& engine) {
  Facts facts;
  for (const auto& shield_pods : ShieldPodsOf(engine.cluster()).by_place | std::views::values) {
    for (const auto& [name, entry] : shield_pods) {
      facts.insert(name + (entry.Stands() ? " stands" : " comes or goes"));
    }
  }
  return facts;
}

Facts FactsOf(const Engine& engine) {
  const Cluster& cluster = engine.cluster();
  const Ledger& ledger = cluster.ledger;
  Facts facts;
  for (NodeIndex row = 0; row < ledger.nodes().rows(); ++row) {
    const std::string& node = ledger.nodes().Name(row);
    for (ResourceId id = 0; id <= resource::kMemory; ++id) {
      if (ledger.Allocatable(id)[row] == 0 && ledger.Used(id)[row] == 0) continue;
      facts.insert(fmt::format("{} has {} {}, {} used, {} idle", node, ledger.Allocatable(id)[row],
                               ledger.resources().Name(id), ledger.Used(id)[row],
                               ledger.Idle(id)[row]));
    }
    for (const Resident* it : ledger.PodsOn(row)) {
      facts.insert(fmt::format("{} @{} is on {}", it->pod->meta.Key(),
                               it->pod->meta.resource_version, node));
    }
  }
  for (const auto& [node, nominations] : cluster.nominations.by_node()) {
    for (const Nomination* it : nominations) {
      facts.insert(fmt::format("{} is nominated to {}", it->pod->meta.Key(), node));
    }
  }
  facts.insert(fmt::format("{} pods are parked and {} gated",
                           engine.queue().CountIn(QueuedPod::State::kParked) +
                               engine.queue().CountIn(QueuedPod::State::kFollowing),
                           engine.queue().CountIn(QueuedPod::State::kGated)));
  AddFactsOfHolds(cluster, facts);
  return facts;
}

Result<> CheckSameFacts(const Facts& live, const Facts& rebuilt) {
  std::string differences;
  for (const std::string& fact : live) {
    if (!rebuilt.contains(fact)) differences += "\n  only live:    " + fact;
  }
  for (const std::string& fact : rebuilt) {
    if (!live.contains(fact)) differences += "\n  only rebuilt: " + fact;
  }
  return differences.empty() ? Result<>() : Fail("unlike a rebuild:{}", differences);
}

// Messages may be out of date, as they are written only at a review.
Result<> CheckStoredStatuses(const World& world, Engine& rebuilt) {
  for (const ReservationPtr& stored : world.store.All<api::Reservation>()) {
    const auto status =
        rebuilt.Get<Reservations>().StartStatusWrite(stored->meta, world.timeline.now());
    if (!status || Describe(*status) == Describe(stored->status)) continue;
    return Fail("unlike a rebuild: {}\n  stored:  {}\n  rebuilt: {}", stored->meta.Key(),
                Describe(stored->status), Describe(*status));
  }
  return {};
}

bool HasARipeSlotThatPreempts(const Engine& engine) {
  return std::ranges::any_of(
      AllHolds(engine.cluster()) | std::views::values | std::views::join | std::views::values,
      [](const Hold& it) { return it.terms.may_preempt && it.CountRipe() > 0; });
}

Result<> CheckRebuild(const World& world, const Engine& engine) {
  const Time now = world.timeline.now();
  const std::unique_ptr<Engine> rebuilt = NewEngine(world);
  Kinds::ForEach([&]<typename T>() {
    for (const Ptr<T>& object : world.store.All<T>()) Feed<T>(*rebuilt, nullptr, object, now);
  });
  bool gave_a_turn = false;
  std::map<std::string, std::string> turns;  // Nodes, by the pod's UID.
  for (int steps = 0; rebuilt->NextDue().value_or(Time::max()) <= now; ++steps) {
    if (steps == 10'000) return Fail("no rest: a rebuilt engine goes on and on");
    for (const Decision& decision : rebuilt->Step(now)) {
      const Bind* bind = decision.As<Bind>();
      if (bind != nullptr && TakesAnothersTurn(*bind, turns)) return {};
      if (bind != nullptr || decision.As<Preempt>() != nullptr)
        return Fail("left waiting: a rebuilt engine would {}", Describe(decision));
    }
    for (const Nomination* it :
         rebuilt->cluster().nominations.by_node() | std::views::values | std::views::join) {
      if (it->IsATurn()) turns[it->pod->meta.uid] = it->node;
    }
    gave_a_turn |= IsGivingATurn(*rebuilt);
    // A ripe slot gives way for a turn that the live engine has long given, and may preempt anew.
    if (gave_a_turn && HasARipeSlotThatPreempts(engine)) return {};
  }
  if (IsGivingATurn(*rebuilt)) return {};  // The pod has had its turn with the live one.
  Result<> verdict = CheckSameFacts(FactsOf(engine), FactsOf(*rebuilt));
  // A slot that gathers lets its shield go for a turn, and nothing here raises that again.
  if (verdict && !gave_a_turn)
    verdict = CheckSameFacts(FactsOfShieldPods(engine), FactsOfShieldPods(*rebuilt));
  return verdict ? CheckStoredStatuses(world, *rebuilt) : verdict;
}

}  // namespace

Result<> CheckLull(const Store& store, const Engine& engine) {
  if (IsAheadOfTheStore(store, engine)) return {};
  std::vector<const api::Pod*> waiting;
  for (const PodPtr& pod : store.All<api::Pod>()) {
    if (!pod->node_name.empty() || pod->spec->scheduler_name != kBuiltInProfile) continue;
    const QueuedPod* queued = engine.queue().Find(pod->meta.uid);
    const bool backs_off = queued != nullptr && queued->state == QueuedPod::State::kDelayed;
    if (!backs_off && pod->spec->gates.empty()) waiting.push_back(pod.get());
  }
  if (waiting.empty()) return {};
  for (const Ptr<api::Node>& node : store.All<api::Node>()) {
    const Tally tally = Tally::Of(store, *node);
    for (const api::Pod* pod : waiting) {
      if (!PlainlyFits(store, *pod, *node, tally)) continue;
      return Fail("left waiting: {} fits on {}", pod->meta.Key(), node->meta.name);
    }
  }
  return {};
}

bool HasLooseEnds(const Store& store, const Engine& engine) {
  for (const auto& shield_pods : ShieldPodsOf(engine.cluster()).by_place | std::views::values) {
    if (!std::ranges::all_of(shield_pods | std::views::values, &ShieldPodSet::Entry::Stands))
      return true;
  }
  return engine.queue().CountIn(QueuedPod::State::kDelayed) > 0 ||
         IsAheadOfTheStore(store, engine) ||
         std::ranges::any_of(store.All<api::Reservation>(),
                             [&](const auto& it) { return HasAnOpenPromise(store, *it); });
}

Result<> CheckRest(const World& world, const Engine& engine) {
  return CheckQuotas(world.store)
      .and_then([&] { return CheckGroups(world.store); })
      .and_then([&] { return CheckRebuild(world, engine); })
      .and_then([&] { return CheckNodes(world, engine); });
}

}  // namespace berth::scheduler::simulation
