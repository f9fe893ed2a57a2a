#include "scheduler/offers/remote_room.h"

#include <algorithm>

#include "api/gang.h"
#include "api/offload_rules.h"
#include "scheduler/offers/gang_sites.h"

namespace berth::scheduler {
namespace {

// In the smallest room that will do. Returns whether there was one.
bool TakeRoom(api::Rooms& rooms, const api::Pod& pod, const api::ObjectMeta& node,
              const api::Platform& offered) {
  api::RemoteRoom* best = nullptr;
  for (api::RemoteRoom& it : rooms) {
    if (it.count > 0 && it.free.Contains(pod.spec->requests) &&
        (best == nullptr || best->free.Contains(it.free)) &&
        api::AcceptsPlatform(pod.spec->placement, node, offered, it.platform))
      best = &it;
  }
  if (best == nullptr) return false;
  api::RemoteRoom rest{best->free.Without(pod.spec->requests), 1, best->platform};
  --best->count;
  std::erase_if(rooms, [](const api::RemoteRoom& it) { return it.count == 0; });
  const auto alike = std::ranges::find_if(rooms, [&](const api::RemoteRoom& it) {
    return it.free == rest.free && it.platform == rest.platform;
  });
  if (alike != rooms.end()) {
    ++alike->count;
  } else {
    rooms.push_back(std::move(rest));
  }
  return true;
}

// Nothing tells the platform of a twin's node but what its pod selects.
bool RunsOnAPlatformFor(const api::Pod& victim, const api::Pod& pod, const api::ObjectMeta& node,
                        const api::Platform& offered) {
  const api::Placement& theirs = victim.spec->placement;
  const api::Placement& ours = pod.spec->placement;
  if (!api::NamesAPlatform(theirs)) return api::AcceptsPlatform(ours, node, offered, offered);
  return theirs.node_selector == ours.node_selector &&
         theirs.node_affinity.required == ours.node_affinity.required;
}

}  // namespace

LesserGuests LesserGuests::Of(const Cycle& cycle) {
  LesserGuests guests;
  const api::Pod::Spec& pod = *cycle.pod().spec;
  if (!pod.may_preempt || !cycle.ledger().pods().HasPriorityBelow(pod.priority)) return guests;
  const LabelColumn& terms = cycle.nodes().Label(api::kTermsLabel);
  for (NodeIndex node = 0; node < terms.ids.size(); ++node) {
    if (terms.ids[node] == 0) continue;
    for (const Resident* it : cycle.ledger().PodsOn(node)) {
      if (it->pod->spec->priority < pod.priority && !it->slot && !it->pod->node_name.empty())
        guests.by_node[node].push_back(it->pod);
    }
  }
  return guests;
}

bool FitsAListedRoom(const Cycle& cycle, NodeIndex node, const api::OfferTerms& terms) {
  if (!terms.rooms) return true;
  const api::ObjectMeta& meta = cycle.nodes().At(node)->meta;
  api::Rooms rooms = *terms.rooms;
  if (KeepsToItsGang(cycle.pod())) {
    for (const Resident* it : cycle.ledger().PodsOn(node)) {
      if (it->pod->node_name.empty() && !it->slot &&
          api::AreInOneGang(it->pod->meta, cycle.pod().meta))
        TakeRoom(rooms, *it->pod, meta, terms.platform);
    }
  }
  return TakeRoom(rooms, cycle.pod(), meta, terms.platform);
}

bool FitsInPlaceOfVictims(const Cycle& cycle, NodeIndex node, const api::OfferTerms& terms) {
  const api::ObjectMeta& meta = cycle.nodes().At(node)->meta;
  const auto is_gone = [&](const std::string& uid) {
    return cycle.ledger().FindPod(uid) == nullptr;
  };
  const Nomination* own = cycle.cluster().nominations.Find(cycle.pod().meta.uid);
  if (own != nullptr && own->node == meta.name && !own->victims.empty() &&
      std::ranges::all_of(own->victims, is_gone))
    return true;

  const auto* lesser = api::Find(cycle.state.Read<LesserGuests>().by_node, node);
  if (lesser == nullptr) return false;
  std::map<std::string_view, api::Resources> freed;  // By remote node.
  return std::ranges::any_of(*lesser, [&](const PodPtr& it) {
    if (!is_gone(it->meta.uid) || !RunsOnAPlatformFor(*it, cycle.pod(), meta, terms.platform))
      return false;
    const std::string_view remote = api::Get(it->meta.annotations, api::kRemoteNodeKey);
    api::Resources& there = freed[remote.empty() ? it->meta.uid : remote];
    there += it->spec->requests;
    return there.Contains(cycle.pod().spec->requests);
  });
}

}  // namespace berth::scheduler
