#pragma once

#include <string>

#include "api/node.h"
#include "testing/decisions.h"

// One line for each thing in a trace.
namespace berth::scheduler::simulation {

std::string Describe(const api::Node& node);
std::string Describe(const api::Pod& pod);
std::string Describe(const api::ShieldPod& shield_pod);
std::string Describe(const api::Reservation& reservation);
std::string Describe(const api::Reservation::Slot& slot);
std::string Describe(const api::Reservation::Status& status);
std::string Describe(const Decision& decision);

}  // namespace berth::scheduler::simulation
