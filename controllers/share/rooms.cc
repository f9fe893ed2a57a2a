#include "controllers/share/rooms.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace berth::share {
namespace {

constexpr size_t kMostRooms = 32;

bool Contains(const api::RemoteRoom& a, const api::RemoteRoom& b) {
  return a.platform == b.platform && a.free.Contains(b.free);
}

api::Rooms Distinct(const api::Rooms& rooms) {
  std::map<std::pair<api::Platform, std::string>, api::RemoteRoom> alike;
  for (api::RemoteRoom room : rooms) {
    room.free.Set(api::kPods, 0);
    if (room.free.empty()) continue;
    const auto [entry, is_new] =
        alike.emplace(std::pair(room.platform, room.free.ToString()), room);
    if (!is_new) entry->second.count += room.count;
  }
  const auto distinct = alike | std::views::values;
  return {distinct.begin(), distinct.end()};
}

// Moves to `kept` those that no other contains, the largest in each resource in turn.
void TakeLargest(api::Rooms& rooms, api::Rooms& kept) {
  api::Resources all;
  for (const api::RemoteRoom& room : rooms) all = Max(std::move(all), room.free);
  api::Rooms contained;
  while (!rooms.empty() && kept.size() < kMostRooms) {
    const std::string& resource =
        (all.begin() + std::ssize(kept) % (all.end() - all.begin()))->first;
    const auto is_smaller = [&](const api::Resources& a, const api::Resources& b) {
      if (a[resource] != b[resource]) return a[resource] < b[resource];
      const auto differs =
          std::ranges::find_if(all, [&](const auto& it) { return a[it.first] != b[it.first]; });
      return differs != all.end() && a[differs->first] < b[differs->first];
    };
    const auto largest = std::ranges::max_element(rooms, is_smaller, &api::RemoteRoom::free);
    kept.push_back(std::move(*largest));
    rooms.erase(largest);
    const auto smaller = std::ranges::stable_partition(
        rooms, [&](const api::RemoteRoom& it) { return !Contains(kept.back(), it); });
    std::ranges::move(smaller, std::back_inserter(contained));
    rooms.erase(smaller.begin(), smaller.end());
  }
  std::ranges::move(contained, std::back_inserter(rooms));
}

}  // namespace

api::Rooms Summarize(const api::Rooms& rooms) {
  api::Rooms rest = Distinct(rooms);
  api::Rooms kept;
  while (!rest.empty() && kept.size() < kMostRooms) TakeLargest(rest, kept);
  for (const api::RemoteRoom& room : rest) {
    const auto within =
        std::ranges::find_if(kept, [&](const api::RemoteRoom& it) { return Contains(room, it); });
    if (within != kept.end()) within->count += room.count;
  }
  return kept;
}

}  // namespace berth::share
