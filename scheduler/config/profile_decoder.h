#pragma once

#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "base/result.h"
#include "scheduler/config/plugin_sets.h"
#include "scheduler/framework/profile.h"

namespace berth::scheduler {

inline constexpr std::string_view kConfigurationVersion = "kubescheduler.config.k8s.io/v1";

// In a profile, or at the top of a file.
void CheckPercentageOfNodesToScore(codec::Value parent);

// Builds a profile from one entry of KubeSchedulerConfiguration's `profiles`, which is also a
// SchedulerProfile's spec. Null if its document, which should be strict, has any error.
ProfilePtr DecodeProfile(std::string name, codec::Value entry, UnknownPlugins policy);

// Checks a whole SchedulerProfile object.
void ValidateSchedulerProfile(codec::Value object);

// From a SchedulerProfile's spec as JSON. The error lists all that is wrong.
Result<ProfilePtr> ParseProfile(std::string name, std::string_view spec);

ProfilePtr BuiltInProfile();

// Two schedulers of one name would race for its pods.
void WarnIfStockName(codec::Value profile_name);

}  // namespace berth::scheduler
