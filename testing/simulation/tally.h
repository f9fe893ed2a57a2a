#pragma once

#include <string>
#include <vector>

#include "testing/simulation/store.h"

// The documented rules, worked out from stored objects with none of the engine's code.
namespace berth::scheduler::simulation {

// Whether `load` passes `limit` in any of the resources that `among` has.
bool Exceeds(const api::Resources& load, const api::Resources& limit, const api::Resources& among);

bool Owns(const api::ObjectMeta& pod, const api::Reservation& reservation);

// A slot that holds or gathers room.
struct LiveSlot {
  const api::Reservation* reservation;
  const api::Reservation::Slot* slot;
  api::Resources idle;  // What its pods don't take.
};

// One node, while no pod is terminating.
struct Tally {
  static Tally Of(const Store& store, const api::Node& node);

  std::vector<const api::Pod*> pods;
  std::vector<LiveSlot> slots;
  api::Resources held_idle;  // Leaving out the slots that gather.
  api::Resources used;       // All pods, `held_idle`, and what has been gathered.
};

// One namespace's use of one resource, while no pod is terminating.
struct QuotaTally {
  static QuotaTally Of(const Store& store, const std::string& ns, const std::string& resource);

  int64_t pods = 0;
  int64_t waiting_owners = 0;  // They are among the pods.
  int64_t idle = 0;
};

// Whether the pending pod fits in a slot of its own or in free room. It doesn't try to judge gangs,
// affinity or spread, nor what preemption would achieve, and says false.
bool PlainlyFits(const Store& store, const api::Pod& pod, const api::Node& node,
                 const Tally& tally);

}  // namespace berth::scheduler::simulation
