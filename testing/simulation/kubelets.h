#pragma once

#include <string>

#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// From now on, each after a while: shields are admitted or failed, terminating pods go, and so do
// the pods of a node that has gone.
void StartKubelets(World& world);

// What a kubelet counts: the pods and the shields on its node.
api::Resources LoadOn(const Store& store, const std::string& node);

}  // namespace berth::scheduler::simulation
