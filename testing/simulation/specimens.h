#pragma once

#include <string>

#include "testing/simulation/world.h"

// Random objects. They share a few names, labels and sizes, so that they get in each other's way.
namespace berth::scheduler::simulation {

inline constexpr const char* kShop = "shop";
inline constexpr const char* kApp = "app";
inline constexpr const char* kOtherScheduler = "default-scheduler";
inline constexpr const char* kHighClass = "high";
inline constexpr const char* kReplicaSetName = "cache";

std::string AnyNodeName(Dice& dice);
std::string AnyApp(Dice& dice);

api::Node AnyNode(Dice& dice, const std::string& name);
void ChangeNode(Dice& dice, api::Node& node);

// For Berth, with no constraints.
api::Pod PlainPod(Dice& dice, std::string name);
api::Pod AnyPod(Dice& dice, std::string name);

api::Reservation AnyReservation(Dice& dice, const std::string& name, Time now);
void EditReservation(Dice& dice, api::Reservation& reservation);

api::ReservationPolicy AnyPolicy(Dice& dice);
api::ResourceQuota AnyQuota(Dice& dice);

}  // namespace berth::scheduler::simulation
