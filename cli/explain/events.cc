#include "cli/explain/events.h"

#include <algorithm>

namespace berth::cli {

std::vector<Explanation::Event> FetchEvents(Cluster& cluster, const api::ObjectMeta& object) {
  constexpr api::Kind kEvent{"v1", "Event", "events"};
  std::vector<Explanation::Event> events;
  const kube::Target about_it = kube::Target(kEvent, object.ns.empty() ? "default" : object.ns)
                                    .With("fieldSelector", "involvedObject.uid=" + object.uid);
  static_cast<void>(cluster.ForEach(about_it, [&](codec::Value event) {
    Time last_seen;
    for (const codec::Value time :
         {event["eventTime"], event["lastTimestamp"], event["series"]["lastObservedTime"]}) {
      last_seen = std::max(last_seen, time.Time().value_or(Time()));
    }
    events.push_back({last_seen, event["reason"].String(), event["message"].String()});
  }));
  std::ranges::stable_sort(events, {}, &Explanation::Event::last_seen);
  return events;
}

}  // namespace berth::cli
