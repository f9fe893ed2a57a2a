#include "scheduler/gangs/gang_hold.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/quota_use.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

struct Shape {
  api::Pod::Spec spec;
  PodPtr oldest;
  int64_t count = 0;
};

// Nothing if there are more than a group can have.
std::optional<std::vector<Shape>> ShapesOf(const std::vector<PodPtr>& pods,
                                           const Catalog& catalog) {
  std::vector<Shape> shapes;
  for (const PodPtr& pod : pods) {
    if (SizeOf(*pod->spec).empty()) continue;  // No slot can hold nothing.
    api::Pod::Spec spec = *AnotherLike(*pod, catalog).spec;
    auto shape = std::ranges::find_if(shapes, [&](const Shape& it) {
      return it.count < api::Reservation::kMaxCount && it.spec == spec;
    });
    if (shape == shapes.end() && std::ssize(shapes) == api::Reservation::Group::kMaxSize)
      return std::nullopt;
    if (shape == shapes.end()) shape = shapes.insert(shape, {std::move(spec), pod});
    if (pod->meta.created < shape->oldest->meta.created) shape->oldest = pod;
    ++shape->count;
  }
  return shapes;
}

api::Reservation::Owner MembersOf(const api::GangName& gang) {
  const std::string name(gang.name);
  if (gang.api == api::GangName::Api::kVolcano)
    return api::Reservation::Annotations{{{std::string(api::kVolcanoGroupKey), name}}};
  const std::string key(gang.api == api::GangName::Api::kLabels ? api::kGangNameKey
                                                                : api::kPodGroupKey);
  return api::LabelSelector::Exactly({{key, name}});
}

}  // namespace

std::vector<PodPtr> PodsNeeded(const Gang& gang, std::vector<PodPtr> waiting) {
  std::ranges::sort(waiting, {}, [](const PodPtr& it) {
    const api::Resources& size = it->spec->requests;
    return std::tuple(size[api::kCpu], size[api::kMemory], it->meta.created,
                      std::string_view(it->meta.uid));
  });
  std::vector<PodPtr> needed;
  api::Resources total;
  const auto take = [&](PodPtr& pod) {
    total += WithOnePod(pod->spec->requests);
    needed.push_back(std::exchange(pod, nullptr));
  };
  for (const PodGroup::Quorum& quorum : gang.unmet) {
    int64_t lacking = quorum.Lacking() - std::ranges::count_if(needed, [&](const PodPtr& it) {
                        return quorum.counts(*it);
                      });
    for (PodPtr& pod : waiting) {
      if (pod && quorum.counts(*pod) && lacking-- > 0) take(pod);
    }
    if (lacking > 0) return {};
  }
  if (gang.placed > 0) return needed;
  for (PodPtr& pod : waiting) {
    if (pod && !total.Contains(gang.terms.min_resources)) take(pod);
  }
  return total.Contains(gang.terms.min_resources) ? needed : std::vector<PodPtr>();
}

std::vector<PodPtr> WithoutThoseHeldFor(std::vector<PodPtr> pods, const Cluster& cluster) {
  const auto* holds = pods.empty() ? nullptr : api::Find(AllHolds(cluster), pods[0]->meta.ns);
  if (holds == nullptr) return pods;
  std::vector<PodPtr> rest(pods.rbegin(), pods.rend());  // The largest come first.
  for (const Hold& hold : *holds | std::views::values) {
    if (hold.HasEnded() || hold.meta().labels.contains(api::kGathersForKey)) continue;
    int64_t idle = std::ranges::count_if(hold.UnspentSlots(), [&](const Hold::Slot& it) {
      return !it.gathering && hold.IsIdle(it);
    });
    std::erase_if(rest, [&](const PodPtr& it) {
      const bool has_a_slot = idle > 0 && hold.spec().size.Contains(SizeOf(*it->spec)) &&
                              hold.IsOwner(ControllerChain(it->meta, cluster.catalog));
      if (has_a_slot) --idle;
      return has_a_slot;
    });
  }
  return rest.empty() ? pods : std::vector(rest.rbegin(), rest.rend());
}

std::vector<api::Reservation> DraftGangHold(const std::vector<PodPtr>& pods, const Catalog& catalog,
                                            Duration ttl, Time now) {
  const std::vector<Shape> shapes = ShapesOf(pods, catalog).value_or(std::vector<Shape>());
  const api::ObjectMeta& member = pods[0]->meta;
  const api::GangName gang = *api::GangName::Of(member);
  const std::string key = api::GangKeyOf(member);
  // Named for this try, so that what an earlier one has left behind never joins the group.
  const std::string group =
      api::DerivedName(api::CheckDnsSubdomain(gang.name) ? "gang" : gang.name,
                       fmt::format("{} {}", key, now.time_since_epoch().count()));

  std::vector<api::Reservation> draft;
  draft.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    draft.push_back({.meta = {.ns = member.ns,
                              .name = fmt::format("{}-{}", group, draft.size()),
                              .created = now,
                              .labels = {{std::string(api::kGathersForKey), "true"}},
                              .annotations = {{std::string(api::kGathersForKey), key}}},
                     .spec = {.like = {{.workload = {std::string(api::Pod::kKind.name),
                                                     shape.oldest->meta.name}}},
                              .count = shape.count,
                              .group = {{group, std::ssize(shapes)}},
                              .owners = {MembersOf(gang)},
                              .ttl = ttl,
                              .lead_time = ttl}});
  }
  return draft;
}

bool AreLikePodsOf(const std::vector<Hold*>& holds, const std::map<std::string, PodPtr>& waiting) {
  return std::ranges::all_of(holds, [&](const Hold* hold) {
    return std::ranges::any_of(waiting | std::views::values, [&](const PodPtr& it) {
      return hold->spec().like && it->meta.name == hold->spec().like->workload.name;
    });
  });
}

bool HaveASlotForEach(const std::vector<Hold*>& holds, const std::vector<PodPtr>& needed) {
  std::map<std::string, int64_t> surplus;
  for (const Hold* hold : holds) surplus[hold->spec().size.ToString()] += hold->spec().count;
  for (const PodPtr& it : needed) {
    if (const api::Resources size = SizeOf(*it->spec); !size.empty()) --surplus[size.ToString()];
  }
  return std::ranges::none_of(surplus | std::views::values, std::identity());
}

bool AwaitOnlyLesserPods(const Cluster& cluster, const std::vector<Hold*>& holds,
                         int64_t priority) {
  std::map<NodeIndex, Amounts> missing;
  for (const Hold* hold : holds) {
    for (const Hold::Slot& slot : hold->slots() | std::views::values) {
      if (!slot.gathering || hold->IsRipe(slot)) continue;
      const Room& room = hold->RoomOf(slot);
      if (IsClosedTo(cluster.nodes().At(room.node), hold->spec().placement)) return false;
      missing[room.node].Add(room.goal.Without(room.held));
    }
  }
  return !missing.empty() && std::ranges::all_of(missing, [&](const auto& it) {
    Amounts lesser;
    for (const Resident* pod : cluster.ledger.PodsOn(it.first)) {
      if (pod->pod->spec->priority < priority && !pod->slot) lesser.Add(pod->amounts);
    }
    return !lesser.empty() &&
           std::ranges::none_of(it.second.Without(lesser), [](Amounts::Entry left) {
             return resource::IsAllocatable(left.id);
           });
  });
}

}  // namespace berth::scheduler
