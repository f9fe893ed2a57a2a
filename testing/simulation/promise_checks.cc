#include "testing/simulation/promise_checks.h"

#include <algorithm>

#include "testing/simulation/planners.h"
#include "testing/simulation/tally.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

// As the docs give them.
constexpr Duration kSpareOfAHandover = 10s;
constexpr Duration kEarlyClose = 5s;

constexpr Duration kLongestHandover = kLongestGrace + kSpareOfAHandover;

// For a window that was asked for just as it began, or a node that went just then: a restart, and
// a kubelet that is slow to stop a shield.
constexpr Duration kTimeToReact = 10s;

bool Is(const api::Reservation& reservation, std::string_view type,
        std::string_view status = "True") {
  const api::Condition* it = api::FindCondition(reservation.status.conditions, type);
  return it != nullptr && it->status == status;
}

// By Berth's clock, which may be ahead. The status says so only one write later.
bool MayHaveClosed(const api::Reservation& reservation, Time now) {
  const std::optional<Time> end = reservation.status.ends_at;
  return end && now >= *end - kEarlyClose - kSmallSkew;
}

std::vector<std::string> NodesOf(const api::Reservation::Status& status) {
  std::vector<std::string> nodes =
      status.booking ? status.booking->nodes : std::vector<std::string>();
  for (const api::Reservation::Slot& slot : status.slots) nodes.push_back(slot.node);
  return nodes;
}

}  // namespace

PromiseRegister::PromiseRegister(World& world, Result<>& verdict, Totals& totals)
    : world_(world), verdict_(verdict), totals_(totals) {
  world.store.OnChange<api::Reservation>(
      [this](const auto& old, const auto& now) { OnReservation(old, now); });
  world.store.OnChange<api::Node>([this](const auto& old, const auto& now) {
    if (old && (!now || now->unschedulable)) lost_nodes_[old->meta.name] = world_.timeline.now();
  });
}

void PromiseRegister::ExcuseUntil(Time end) {
  excused_until_ = std::max(excused_until_, end + kLongestHandover + kTimeToReact);
}

void PromiseRegister::OnReservation(const Ptr<api::Reservation>& old,
                                    const Ptr<api::Reservation>& now) {
  if (!old || !now) return;
  for (std::string& node : now->spec.group ? NodesOf(now->status) : std::vector<std::string>())
    nodes_of_groups_[now->spec.group->name].insert(std::move(node));
  for (const Ptr<api::Pod>& pod : world_.store.All<api::Pod>()) {
    if (Owns(pod->meta, *now) && !now->status.size.Contains(pod->spec->requests))
      outgrown_.insert(now->meta.uid);
  }
  for (const api::Reservation::SlotUsage& usage : now->status.usage) {
    if (!now->status.size.Contains(usage.claimed)) outgrown_.insert(now->meta.uid);
  }
  const Time time = world_.timeline.now();
  if (Is(*old, api::kBooked) && !Is(*now, api::kBooked) && !api::IsFinal(now->status.phase)) {
    ++totals_.promises_taken_back;
    const bool gave_it_to_an_owner =
        outgrown_.contains(old->meta.uid) &&
        std::ranges::any_of(old->status.slots, &api::Reservation::Slot::undersized);
    if (!HasLostANode(*old) && !HasItsGroupLostANode(*old) && !api::IsFinal(old->status.phase) &&
        !gave_it_to_an_owner && !MayHaveClosed(*old, time))
      Note(Fail("promise broken: {} lost no node, and is no longer booked", now->meta.Key()));
  }
  if (!Is(*now, api::kBooked) || (Is(*old, api::kBooked) && old->status.booking->terms.start ==
                                                                now->status.booking->terms.start))
    return;
  // An open window that is booked anew, having lost a node, may have to wait for a borrower.
  const Duration notice =
      kTimeToReact +
      (Is(*old, api::kBooked, "False") && !old->status.slots.empty() ? kLongestHandover : 0s);
  JudgeAt(std::max(now->status.booking->terms.start, time + notice), *now);
}

void PromiseRegister::JudgeAt(Time time, const api::Reservation& promised) {
  world_.timeline.After(time - world_.timeline.now(), [this, promised] { Judge(promised); });
}

void PromiseRegister::Judge(const api::Reservation& promised) {
  const Time now = world_.timeline.now();
  const Ptr<api::Reservation> it = world_.store.Find<api::Reservation>(promised.meta);
  if (!it || !Is(*it, api::kBooked) || api::IsFinal(it->status.phase)) return;
  const api::Reservation::Booking::Terms& terms = it->status.booking->terms;
  if (terms.start != promised.status.booking->terms.start) return;

  if (Is(*it, "Ready")) {
    ++(now <= terms.start ? totals_.windows_on_time : totals_.windows_soon_after);
    if (now < excused_until_ || it->meta.generation != promised.meta.generation) return;
    for (const api::Reservation::Slot& slot : it->status.slots) Note(CheckRoomIsThere(slot.node));
    return;
  }
  const bool lacks_a_part =
      std::ranges::any_of(it->status.slots, &api::Reservation::Slot::undersized);
  if (lacks_a_part && outgrown_.contains(it->meta.uid)) return;

  Time patience_ends = excused_until_;
  for (const std::string& node : NodesOf(promised.status)) {
    if (const Time* lost = api::Find(lost_nodes_, node))
      patience_ends = std::max(patience_ends, *lost + kTimeToReact);
  }
  if (now < patience_ends) return JudgeAt(patience_ends, *it);
  if (it->meta.generation != promised.meta.generation && now <= terms.start)
    return JudgeAt(now + kTimeToReact, *it);
  Note(Fail("promise broken: {} is not Ready at {}: {}", it->meta.Key(),
            Seconds(now.time_since_epoch()),
            api::FindCondition(it->status.conditions, "Ready")->message));
}

// The slots of all Ready bookings on the node, beside every pod that may not be recalled.
Result<> PromiseRegister::CheckRoomIsThere(const std::string& name) const {
  const Ptr<api::Node> node = world_.store.Find<api::Node>(name);
  if (!node) return {};
  api::Resources needed;
  std::map<std::string, api::Resources> idle;  // By claim.
  for (const Ptr<api::Reservation>& it : world_.store.All<api::Reservation>()) {
    if (MayHaveClosed(*it, world_.timeline.now())) continue;
    for (const api::Reservation::Slot& slot : it->status.slots) {
      if (slot.node == name && slot.pod_uid.empty() && it->spec.firm && Is(*it, "Ready") &&
          it->status.observed_generation == it->meta.generation)
        idle[api::Claim{it->meta.name, it->meta.uid, slot.id}.ToString()] = slot.size;
    }
  }
  for (const Ptr<api::Pod>& pod : world_.store.All<api::Pod>()) {
    if (pod->node_name != name || !api::Get(pod->meta.annotations, api::kBorrowedKey).empty())
      continue;
    needed += pod->spec->requests;
    api::Resources& of_its_slot =
        idle[std::string(api::Get(pod->meta.annotations, api::kClaimedKey))];
    of_its_slot = of_its_slot.Without(pod->spec->requests);
  }
  for (const api::Resources& it : idle | std::views::values) needed += it;
  if (node->allocatable.Contains(needed)) return {};
  return Fail("overbooked: {} has [{}], and is to give [{}]", name, node->allocatable.ToString(),
              needed.ToString());
}

bool PromiseRegister::HasLostANode(const api::Reservation& reservation) const {
  return std::ranges::any_of(NodesOf(reservation.status),
                             [&](const std::string& it) { return lost_nodes_.contains(it); });
}

bool PromiseRegister::HasItsGroupLostANode(const api::Reservation& member) const {
  if (!member.spec.group) return false;
  const std::set<std::string>* nodes = api::Find(nodes_of_groups_, member.spec.group->name);
  return nodes != nullptr && std::ranges::any_of(*nodes, [&](const std::string& it) {
           return lost_nodes_.contains(it);
         });
}

void PromiseRegister::Note(Result<> outcome) {
  if (verdict_) verdict_ = std::move(outcome);
}

}  // namespace berth::scheduler::simulation
