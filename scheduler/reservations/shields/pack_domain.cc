#include "scheduler/reservations/shields/pack_domain.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/planner.h"

namespace berth::scheduler {
namespace {

// Nodes usually register within half of this.
constexpr Duration kPatienceWithADomain = std::chrono::minutes(10);

using RoomInDomains = std::map<std::string, int64_t>;

struct DomainSince {
  std::string value;
  Time since;
};

std::optional<DomainSince> LastAskedFor(const Cluster& cluster, const Hold& hold, Time now) {
  std::optional<DomainSince> last;
  for (const auto& [name, entry] : ShieldPodsOf(cluster).At(hold.meta().Key())) {
    const Time since = entry.seen ? entry.shield_pod.meta.created : now;
    if (!entry.IsGoing() && (!last || since > last->since)) last = {entry.shield_pod.domain, since};
  }
  return last;
}

// Among the nodes that have one of the values, which may have come at a pending shield's asking.
DomainSince WithNewerNodes(DomainSince asked, const Cluster& cluster, const Hold& hold,
                           const RoomInDomains& room) {
  const bool will_any_do = asked.value == PackDomain::kUnknown;
  for (NodeIndex row = 0; row < cluster.nodes().rows(); ++row) {
    const api::Node* node = cluster.nodes().At(row);
    const std::string* value =
        node != nullptr ? api::Find(node->meta.labels, hold.spec().pack_by) : nullptr;
    if (value == nullptr || node->meta.created < asked.since ||
        !hold.spec().placement.Selects(node->meta))
      continue;
    if (will_any_do ? room.contains(*value) : *value == asked.value)
      asked = {*value, node->meta.created};
  }
  return asked;
}

std::string RoomiestOf(const RoomInDomains& room, const std::optional<std::string>& own) {
  if (room.empty()) return std::string(PackDomain::kUnknown);
  return std::ranges::max_element(
             room, {}, [&](const auto& it) { return std::pair(it.second, it.first == own); })
      ->first;
}

std::string DomainAfter(const std::string& value, const RoomInDomains& room) {
  const auto next = value == PackDomain::kUnknown ? room.begin() : room.upper_bound(value);
  return next != room.end() ? next->first : std::string(PackDomain::kUnknown);
}

}  // namespace

PackDomain PackDomain::Choose(Cluster& cluster, const Profile& profile, const Hold& hold,
                              Time now) {
  using Operator = api::Requirement::Operator;
  const std::string& key = hold.spec().pack_by;
  const std::optional<std::string> own = DomainOfSlots(cluster, hold);
  if (own && !hold.IsWhollyIdle()) return {*own, {key, Operator::kIn, {*own}}};

  RoomInDomains room = RoomByDomain(cluster, profile, hold, hold.spec().pack_by);
  if (own) room[*own] += hold.CountHeld();
  DomainSince chosen{RoomiestOf(room, own), now};
  if (const auto last = LastAskedFor(cluster, hold, now);
      last && (last->value == kUnknown || room.contains(last->value))) {
    chosen = WithNewerNodes(*last, cluster, hold, room);
    if (chosen.since + kPatienceWithADomain <= now) chosen = {DomainAfter(chosen.value, room), now};
  }

  PackDomain domain{
      chosen.value, {key, Operator::kIn, {chosen.value}}, chosen.since + kPatienceWithADomain};
  if (chosen.value == kUnknown) {
    const auto known = room | std::views::keys;
    domain.requirement = {
        key, room.empty() ? Operator::kExists : Operator::kNotIn, {known.begin(), known.end()}};
  }
  return domain;
}

}  // namespace berth::scheduler
