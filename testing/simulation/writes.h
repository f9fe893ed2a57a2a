#pragma once

#include "base/result.h"
#include "testing/decisions.h"
#include "testing/simulation/world.h"

// What an API server makes of each write, with the preconditions that the driver gives it. A
// failure is a 404 or a 409.
namespace berth::scheduler::simulation {

Result<> BindPod(World& world, const api::ObjectMeta& pod, const std::string& node,
                 const api::StringMap& annotations);
Result<> DeletePod(World& world, const api::ObjectMeta& pod, bool preempted);
Result<> AnnotatePod(World& world, const api::ObjectMeta& pod, const api::StringMap& annotations);
Result<> MakeShieldPodStand(World& world, const api::ShieldPod& shield_pod);
Result<> EraseShieldPod(World& world, const DeleteShieldPod& drop);

// These return the new UID.
Result<std::string> CreateHold(World& world, api::Reservation hold);
Result<std::string> StoreShieldPod(World& world, api::ShieldPod shield_pod);

// These compare and swap.
Result<> WriteReport(World& world, const api::ObjectMeta& pod, const ReportUnscheduled& report);
Result<> WriteStatus(World& world, const api::ObjectMeta& reservation,
                     const api::Reservation::Status& status);

// Null if there is none of its name.
Ptr<api::ShieldPod> FindNamesake(const Store& store, const api::ShieldPod& shield_pod);

}  // namespace berth::scheduler::simulation
