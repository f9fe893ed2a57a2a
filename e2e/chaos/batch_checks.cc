#include "e2e/chaos/batch_checks.h"

#include <algorithm>
#include <ranges>

#include "e2e/chaos/batch.h"

namespace berth::chaos {
namespace {

struct GangAtRest {
  bool NeedsOnlyRoom() const {
    return is_declared && bound < kGangSize && bound + waiting >= kGangSize;
  }

  bool is_declared = false;
  int64_t bound = 0;
  int64_t waiting = 0;
  int64_t millicores = 0;  // Of each pod.
};

std::map<std::string, GangAtRest> GangsOf(const std::vector<api::Pod>& pods,
                                          const std::set<std::string>& pod_groups) {
  std::map<std::string, GangAtRest> gangs;
  for (const api::Pod& pod : pods) {
    const std::string key = api::GangKeyOf(pod.meta);
    if (key.empty() || pod.meta.deleted) continue;
    GangAtRest& gang = gangs[key];
    gang.is_declared = pod.meta.labels.contains(api::kGangNameKey) || pod_groups.contains(key);
    gang.millicores = pod.spec->requests[api::kCpu];
    ++(pod.node_name.empty() ? gang.waiting : gang.bound);
  }
  return gangs;
}

}  // namespace

Result<> CheckGangs(const std::vector<api::Pod>& pods,
                    const std::vector<api::Reservation>& reservations,
                    const std::set<std::string>& pod_groups,
                    const std::map<std::string, int64_t>& free_millicores) {
  const std::map<std::string, GangAtRest> gangs = GangsOf(pods, pod_groups);
  for (const auto& [key, gang] : gangs) {
    int64_t places = 0;
    for (const int64_t free : free_millicores | std::views::values)
      places += std::max<int64_t>(free, 0) / gang.millicores;
    if (!gang.NeedsOnlyRoom() || gang.bound + places < kGangSize) continue;
    return Fail("gang {} has {} of its {} pods bound, though {} more would fit", key, gang.bound,
                kGangSize, places);
  }
  for (const api::Reservation& it : reservations) {
    if (!it.meta.labels.contains(api::kGathersForKey)) continue;
    const std::string key(api::Get(it.meta.annotations, api::kGathersForKey));
    const GangAtRest* gang = api::Find(gangs, key);
    if (gang == nullptr || !gang->NeedsOnlyRoom())
      return Fail("Reservation {} is left over: gang {} waits for no room", it.meta.name, key);
    if (it.status.phase == api::Reservation::Phase::kHeld)
      return Fail("gang {} waits, though Reservation {} holds its room", key, it.meta.name);
  }
  return {};
}

Result<> CheckGroups(const std::vector<api::Reservation>& reservations) {
  struct Slots {
    int64_t held = 0;
    int64_t wanted = 0;
  };
  std::map<std::string, Slots> groups;
  for (const api::Reservation& it : reservations) {
    if (!it.spec.group || api::IsFinal(it.status.phase)) continue;
    const std::string& name = it.spec.group->name;
    const bool is_a_gangs = it.meta.labels.contains(api::kGathersForKey);
    if (!is_a_gangs && it.spec.group->size == kSizeOfIncompleteGroups && !it.status.slots.empty())
      return Fail("group {} has slots, though it has never had all its members", name);
    groups[name].wanted += it.spec.count;
    groups[name].held +=
        std::ranges::count(it.status.slots, false, &api::Reservation::Slot::gathering);
  }
  for (const auto& [name, slots] : groups) {
    if (slots.held > 0 && slots.held < slots.wanted)
      return Fail("group {} holds {} of its {} slots", name, slots.held, slots.wanted);
  }
  return {};
}

}  // namespace berth::chaos
