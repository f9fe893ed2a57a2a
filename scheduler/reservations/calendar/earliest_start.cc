#include "scheduler/reservations/calendar/earliest_start.h"

#include <algorithm>

#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

// Each costs a whole plan.
constexpr size_t kMostLikelyStarts = 8;

// From `time` on, one more or one fewer slot could start in a domain of packBy.
struct Edge {
  static constexpr int64_t kOfTheLimits = -1;

  Time time;
  int64_t change = 0;
  int64_t domain = 0;
};

void AddEdges(const std::vector<Window>& openings, int64_t domain, std::vector<Edge>& edges) {
  for (const Window& it : openings) {
    edges.push_back({it.from, +1, domain});
    if (it.until != kNever) edges.push_back({it.until, -1, domain});
  }
}

std::vector<Edge> EdgesOfNodes(Cluster& cluster, const Profile& profile, const Outlook& outlook,
                               std::optional<Duration> length) {
  const Hold& hold = *outlook.planned;
  Amounts each;
  for (const auto [id, amount] : cluster.ledger.Measure(PodOfSize(hold.spec().size))) {
    if (resource::IsAllocatable(id) &&
        !cluster.extenders.Ignore(cluster.ledger.resources().Name(id)))
      each.Add(id, amount);
  }
  Probe of_no_size(cluster, profile, {}, PlacementOf(hold), kAboveShields);
  of_no_size.NeedNoPodPlace();

  const Calendar& calendar = CalendarOf(cluster);
  std::vector<Edge> edges;
  for (const NodeIndex node : of_no_size.Look().open) {
    const Forecast forecast = calendar.ForecastOf(node, outlook);
    Amounts room;
    for (const auto [id, amount] : each) room.Add(id, calendar.SpareOn(node, forecast, id));
    AddEdges(forecast.timeline.Openings(each, room, hold.spec().count, length),
             cluster.nodes().Label(hold.spec().pack_by).ids[node], edges);
  }
  return edges;
}

}  // namespace

std::vector<Time> LikelyStarts(Cluster& cluster, const Profile& profile, const Outlook& outlook,
                               std::optional<Duration> length, const std::vector<Window>& allowed) {
  std::vector<Edge> edges = EdgesOfNodes(cluster, profile, outlook, length);
  AddEdges(allowed, Edge::kOfTheLimits, edges);
  std::ranges::sort(edges, {}, [](const Edge& it) { return std::pair(it.time, it.change); });

  const int64_t count = outlook.planned->spec().count;
  std::map<int64_t, int64_t> fitting;  // By domain.
  int64_t domains_with_room = 0;
  bool is_allowed = false;
  std::vector<Time> starts;
  for (const Edge& edge : edges) {
    if (edge.domain == Edge::kOfTheLimits) {
      is_allowed = edge.change > 0;
    } else {
      const int64_t after = fitting[edge.domain] += edge.change;
      if (std::max(after, after - edge.change) == count) domains_with_room += edge.change;
    }
    const Time start = std::chrono::ceil<std::chrono::seconds>(edge.time);
    const bool is_new =
        edge.time > outlook.window.from && (starts.empty() || starts.back() < start);
    if (edge.change > 0 && is_allowed && domains_with_room > 0 && is_new) starts.push_back(start);
    if (starts.size() == kMostLikelyStarts) break;
  }
  return starts;
}

}  // namespace berth::scheduler
