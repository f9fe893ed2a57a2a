#pragma once

#include <string>

#include "api/codec/value.h"
#include "api/scheduler_profile.h"

namespace berth::codec {

// Leaves the spec unchecked: that is scheduler::DecodeProfile's job.
template <>
api::SchedulerProfile Decode(Value object);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta,
                               const api::SchedulerProfile::Status& status);

}  // namespace berth::codec
