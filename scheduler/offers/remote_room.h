#pragma once

#include <map>
#include <vector>

#include "api/offer_terms.h"
#include "scheduler/framework/cycle.h"

// Whether a pod would find a node behind a virtual one.
namespace berth::scheduler {

// In the CycleState: the pods that this one outranks, by virtual node. They are noted before
// preemption supposes any of them gone.
struct LesserGuests {
  static LesserGuests Of(const Cycle& cycle);

  std::map<NodeIndex, std::vector<PodPtr>> by_node;
};

// In a room that the offer lists, beside its gang's pods that are on their way there.
bool FitsAListedRoom(const Cycle& cycle, NodeIndex node, const api::OfferTerms& terms);

// In what its victims free on one remote node. The offer lists that only after they have gone, and
// doesn't say what else is free there.
bool FitsInPlaceOfVictims(const Cycle& cycle, NodeIndex node, const api::OfferTerms& terms);

}  // namespace berth::scheduler
