#include "scheduler/reservations/precedence.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/reservations/hold_on_delete.h"

namespace berth::scheduler {
namespace {

// Three times kube-scheduler's longest back-off.
constexpr Duration kTurnLength = std::chrono::seconds(30);
constexpr Duration kPauseAfterAnIdleTurn = std::chrono::minutes(5);

// The Placer takes the nomination from a pod that it can't place. Another may have got the room
// first, or the pod may have a reason that we don't see, such as its gang.
constexpr int kMostTurnsInARow = 3;

bool AreSiblings(const api::Pod& a, const api::Pod& b, const Catalog& catalog) {
  return a.meta.ns == b.meta.ns && a.meta.controller && b.meta.controller &&
         PredecessorFor(a, catalog).workload == PredecessorFor(b, catalog).workload;
}

bool FitAlike(const api::Pod& a, const api::Pod& b) {
  return a.spec == b.spec && a.meta.ns == b.meta.ns && a.meta.labels == b.meta.labels &&
         a.meta.annotations == b.meta.annotations;
}

}  // namespace

Precedence::Key Precedence::KeyOf(const api::Pod& pod) {
  return {-pod.spec->priority, pod.meta.created, pod.meta.uid};
}

void Precedence::Set(const PodPtr& pending) {
  const auto [entry, is_new] = waiters_.try_emplace(KeyOf(*pending));
  entry->second.pod = pending;
  if (!is_new) return;
  const auto awaited = std::ranges::find_if(expected_, [&](const Key& it) {
    return AreSiblings(*waiters_.at(it).pod, *pending, cluster_.catalog);
  });
  if (awaited == expected_.end()) return;
  const Key key = expected_.extract(awaited).value();
  const std::optional<Turn>& turn = waiters_.at(key).turn;
  if (turn && pending->spec->gates.empty()) StartTurn(entry->second, *turn);
  Erase(key);
}

void Precedence::Erase(const Key& key) {
  Waiter* waiter = api::Find(waiters_, key);
  if (waiter == nullptr) return;
  EndTurn(*waiter);
  expected_.erase(key);
  waiters_.erase(key);
}

void Precedence::GiveTurns(const Hold& hold, const Profile& profile, Time now,
                           std::optional<NodeIndex> gathering_on) {
  if (hold.terms.keeps_a_pods_room) return;
  const api::Pod* last_misfit = nullptr;
  for (auto& [key, waiter] : waiters_) {
    const api::Pod& pod = *waiter.pod;
    if (pod.spec->priority <= hold.terms.priority) return;
    if (IsPassedOver(waiter, hold, now) || expected_.contains(key)) continue;
    const bool is_nominated = cluster_.nominations.Find(pod.meta.uid) != nullptr;
    if (waiter.turn && is_nominated && HasRoomInItsTurn(waiter, profile)) continue;
    EndTurn(waiter);
    if (gathering_on && !pod.not_scheduled) continue;
    if (last_misfit != nullptr && FitAlike(*last_misfit, pod)) continue;
    if (const std::optional<NodeIndex> node = FindRoom(pod, profile, gathering_on)) {
      waiter.turns_in_a_row =
          now < waiter.last_turn_began + kTurnLength ? waiter.turns_in_a_row + 1 : 1;
      waiter.last_turn_began = now;
      StartTurn(waiter, {cluster_.nodes().Name(*node), now + kTurnLength});
    } else {
      last_misfit = &pod;
    }
  }
}

bool Precedence::IsPassedOver(const Waiter& waiter, const Hold& hold, Time now) const {
  const api::Pod& pod = *waiter.pod;
  const Nomination* nomination = cluster_.nominations.Find(pod.meta.uid);
  const bool has_a_node = cluster_.ledger.FindPod(pod.meta.uid) != nullptr ||
                          (nomination != nullptr && !nomination->IsATurn());
  const bool keeps_failing =
      waiter.turn && nomination == nullptr && waiter.turns_in_a_row >= kMostTurnsInARow;
  if (has_a_node || keeps_failing || now < waiter.not_before || !pod.spec->gates.empty())
    return true;
  // An owner gains nothing by going ahead of its own slot.
  return WouldClaim(cluster_, hold, pod);
}

bool Precedence::HasRoomInItsTurn(const Waiter& waiter, const Profile& profile) {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(waiter.turn->node);
  return node && FindRoom(*waiter.pod, profile, node);
}

std::optional<NodeIndex> Precedence::FindRoom(const api::Pod& pod, const Profile& profile,
                                              std::optional<NodeIndex> only) {
  const Amounts amounts = cluster_.ledger.Measure(*pod.spec);
  Cycle cycle(cluster_, profile, pod, amounts);
  if (cycle.PreFilter() || cycle.slots().are_required) return std::nullopt;
  if (only) return cycle.Fits(*only) ? only : std::nullopt;
  FeasibleNodes feasible_nodes(cluster_.nodes());
  cycle.Filter(feasible_nodes);
  const std::vector<NodeIndex> feasible = feasible_nodes.Survivors();
  return feasible.empty() ? std::nullopt : std::optional(cycle.Best(feasible, random_));
}

void Precedence::StartTurn(Waiter& waiter, Turn turn) {
  const Key key = KeyOf(*waiter.pod);
  using Cause = Nomination::Cause;
  cluster_.nominations.Set({.pod = waiter.pod,
                            .node = turn.node,
                            .cause = expected_.contains(key) ? Cause::kExpected : Cause::kTurn});
  turn_ends_.emplace(turn.ends, key);
  waiter.turn = std::move(turn);
}

void Precedence::EndTurn(Waiter& waiter) {
  const std::optional<Turn> turn = std::exchange(waiter.turn, std::nullopt);
  if (!turn) return;
  turn_ends_.erase({turn->ends, KeyOf(*waiter.pod)});
  const Nomination* nomination = cluster_.nominations.Find(waiter.pod->meta.uid);
  if (nomination == nullptr || !nomination->IsATurn()) return;
  cluster_.nominations.Remove(waiter.pod->meta.uid);
  if (const auto node = cluster_.nodes().Find(turn->node)) {
    cluster_.changes.push_back({Change::Kind::kRoomFreed, *node, waiter.pod});
  }
}

std::vector<const api::Pod*> Precedence::Above(int64_t priority) const {
  std::vector<const api::Pod*> pods;
  for (const auto& [key, waiter] : waiters_) {
    if (waiter.pod->spec->priority <= priority) break;
    if (!expected_.contains(key)) pods.push_back(waiter.pod.get());
  }
  return pods;
}

std::optional<Time> Precedence::NextDue() const {
  if (!departed_.empty()) return Time();
  return turn_ends_.empty() ? std::nullopt : std::optional(turn_ends_.begin()->first);
}

void Precedence::Step(const Profile& profile, Time now) {
  for (const PodPtr& pod : std::exchange(departed_, {})) Expect(*pod, now);
  while (!turn_ends_.empty() && turn_ends_.begin()->first <= now) {
    const Key key = turn_ends_.begin()->second;
    Waiter& waiter = waiters_.at(key);
    if (HasRoomInItsTurn(waiter, profile)) waiter.not_before = now + kPauseAfterAnIdleTurn;
    expected_.contains(key) ? Erase(key) : EndTurn(waiter);
  }
}

void Precedence::Expect(const api::Pod& departed, Time now) {
  const bool has_come = std::ranges::any_of(
      Above(departed.spec->priority - 1),
      [&](const auto* it) { return AreSiblings(*it, departed, cluster_.catalog); });
  const api::Reservation::Predecessor predecessor = PredecessorFor(departed, cluster_.catalog);
  if (has_come || !IsReplacementDue(cluster_, departed.meta.ns, predecessor)) return;

  api::Pod replacement = {.meta = departed.meta, .spec = departed.spec};
  replacement.meta.uid = "replacement-of-" + departed.meta.uid;
  replacement.meta.deleted.reset();
  Waiter& waiter = waiters_[*expected_.insert(KeyOf(replacement)).first];
  waiter.pod = std::make_shared<const api::Pod>(std::move(replacement));
  StartTurn(waiter, {departed.node_name, now + kTurnLength});
}

}  // namespace berth::scheduler
