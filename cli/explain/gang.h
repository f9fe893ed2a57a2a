#pragma once

#include "cli/explain/explanation.h"
#include "cli/model/simulation.h"

// What the explanations of pods and Reservations say of gangs and groups.
namespace berth::cli {

// Adds what a pending pod's gang waits for, and what Berth does about it. The pod must be Berth's,
// and have its diagnosis. This schedules the gang in the simulation.
void ExplainGang(Explanation& it, const api::Pod& pod, Simulation& simulation,
                 const SimulationInput& input);

// The part of that which the Reservations of the pod's namespace tell. Returns whether room is
// gathering.
bool ExplainGathering(Explanation& it, const api::Pod& pod, const Snapshot& visible);

void NoteGroup(Explanation& it, const api::Reservation& member, const Snapshot& visible);

}  // namespace berth::cli
