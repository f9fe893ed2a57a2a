#include "scheduler/reservations/calendar/window_planner.h"

#include <algorithm>
#include <ranges>

#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/ledger/node_matcher.h"
#include "scheduler/reservations/planner.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// Chooses among the nodes that have room.
class NodePreference {
 public:
  // To be made before the View, as it notes what is free for ever.
  NodePreference(const Cluster& cluster, const Hold& hold, const Amounts& each)
      : cluster_(cluster),
        scarcest_(*std::prev(each.end())),
        packs_(hold.spec().placement.node_affinity.preferred.empty()),
        own_(cluster.nodes().rows()) {
    for (NodeIndex node = 0; node < own_.size(); ++node)
      free_for_ever_.push_back(cluster.ledger.Free(scarcest_.id, node));
    for (const std::string& name : MovableNodesOf(hold)) {
      if (const std::optional<NodeIndex> node = cluster.nodes().Find(name)) ++own_[*node];
    }
  }

  void operator()(std::vector<NodeIndex>& nodes, const Plan& so_far) {
    if (so_far.sites.size() < taken_.size()) {  // With packBy, each domain has a plan of its own.
      for (const NodeIndex node : std::exchange(taken_, {})) ++own_[node];
    }
    while (taken_.size() < so_far.sites.size())
      --own_[taken_.emplace_back(*cluster_.nodes().Find(so_far.sites[taken_.size()].node))];
    const auto best = CostOn(std::ranges::min(nodes, {}, [&](NodeIndex it) { return CostOn(it); }));
    std::erase_if(nodes, [&](NodeIndex it) { return CostOn(it) != best; });
  }

 private:
  // Devices are packed, since a few on every node would leave none for a large window.
  std::tuple<bool, int64_t, int64_t> CostOn(NodeIndex node) const {
    if (!packs_) return {own_[node] <= 0, 0, 0};
    const int64_t left = cluster_.ledger.Free(scarcest_.id, node) - scarcest_.amount;
    return {own_[node] <= 0, std::clamp<int64_t>(free_for_ever_[node] - left, 0, scarcest_.amount),
            resource::IsExtended(scarcest_.id) ? left : 0};
  }

  const Cluster& cluster_;
  Amounts::Entry scarcest_;  // Devices come last among amounts.
  bool packs_;
  std::vector<int64_t> own_;
  std::vector<int64_t> free_for_ever_;
  std::vector<NodeIndex> taken_;
};

// A forecast for each node is most of a plan's cost, so those that the hold can't use get none. A
// rehearsal also seats other holds' pods, which may go anywhere.
std::vector<NodeIndex> NodesThatMatterTo(const Cluster& cluster, const Hold& hold) {
  std::vector<NodeIndex> nodes = FeasibleNodes(cluster.nodes()).Survivors();
  if (hold.spec().like || cluster.ledger.HasRoomsOf(hold.meta().uid)) return nodes;
  const NodeMatcher selected(cluster.nodes(), hold.spec().placement);
  std::erase_if(nodes, [&](NodeIndex it) { return !selected.Matches(it); });
  return nodes;
}

// Under a view in which the hold is `planned`, puts back the room of its slots that stay. Returns
// the first node that this leaves short.
std::optional<std::string> PutBackSlots(Cluster& cluster, const Hold& hold, WhatIf& what_if,
                                        bool idle_too) {
  const Amounts each = cluster.ledger.Measure(PodOfSize(hold.spec().size));
  std::optional<std::string> clash;
  for (const SlotKey& key : cluster.ledger.RoomsOf(hold.meta().uid)) {
    const Room& room = *cluster.ledger.FindRoom(key);
    const Hold::Slot* slot = hold.Find(key);
    if (slot != nullptr && hold.IsMovable(*slot) && !idle_too) continue;

    Amounts whole = room.claimed;
    if (slot != nullptr && !hold.IsSpent(*slot))
      whole = Max(whole, idle_too || slot->undersized ? room.held : each);
    what_if.Surcharge(room.node, whole.Without(room.claimed));
    const bool is_short = std::ranges::any_of(whole, [&](Amounts::Entry it) {
      return cluster.ledger.Allocatable(it.id)[room.node] > 0 &&
             cluster.ledger.Free(it.id, room.node) < 0;
    });
    const bool matters = !idle_too || !CalendarOf(cluster).PageOf(key.node).bookings.empty();
    if (is_short && matters && !clash) clash = key.node;
  }
  return clash;
}

}  // namespace

std::vector<std::string> MovableNodesOf(const Hold& hold) {
  std::vector<std::string> nodes;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (hold.IsMovable(slot)) nodes.push_back(slot.node);
  }
  if (hold.booking()) std::ranges::copy(hold.booking()->nodes, std::back_inserter(nodes));
  return nodes;
}

int64_t CountMovable(const Hold& hold, int64_t count) {
  const int64_t fixed = std::ranges::count_if(
      hold.slots() | std::views::values, [&](const Hold::Slot& it) { return !hold.IsMovable(it); });
  return std::max<int64_t>(count - fixed, 0);
}

WindowPlan PlanWindow(Cluster& cluster, const Profile& profile, const Outlook& outlook,
                      std::minstd_rand& random) {
  const Hold& hold = *outlook.planned;
  const NodePreference preference(cluster, hold,
                                  cluster.ledger.Measure(PodOfSize(hold.spec().size)));
  Calendar::View view(CalendarOf(cluster));
  view.Set(outlook, NodesThatMatterTo(cluster, hold));
  WhatIf what_if(cluster.ledger);
  WindowPlan plan{.clash = PutBackSlots(cluster, hold, what_if, /*idle_too=*/false).value_or("")};

  std::set<int64_t> idle;
  for (const Hold::Slot& slot : hold.UnspentSlots()) {
    if (hold.IsMovable(slot)) idle.insert(slot.id);
  }
  const int64_t wanted = CountMovable(hold, hold.spec().count);
  const auto means = idle.size() == hold.slots().size() ? Planner::Means::kFreeRoomAfresh
                                                        : Planner::Means::kFreeRoom;
  Planner planner(cluster, profile, hold, random, outlook.now);
  planner.Prefer(preference);
  Plan found = planner.Find(wanted, means, std::move(idle));

  for (Plan::Site& site : found.sites) plan.nodes.push_back(std::move(site.node));
  plan.lacking = wanted - std::ssize(plan.nodes);
  plan.rejections = std::move(found.rejections);
  return plan;
}

std::optional<std::string> FindClash(Cluster& cluster, const Hold& hold, Window window, Time now) {
  if (!CalendarOf(cluster).HasBookings()) return std::nullopt;
  const Calendar::View view(CalendarOf(cluster), {.window = window,
                                                  .trust = Outlook::Trust::kAnswer,
                                                  .now = now,
                                                  .evictions_from = now,
                                                  .planned = &hold});
  WhatIf what_if(cluster.ledger);
  return PutBackSlots(cluster, hold, what_if, /*idle_too=*/true);
}

}  // namespace berth::scheduler
