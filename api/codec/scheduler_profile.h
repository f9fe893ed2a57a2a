#pragma once

#include "api/codec/fields.h"
#include "api/scheduler_profile.h"

namespace berth::codec {

// Keeps the spec as JSON: plugins and their args are for scheduler::DecodeProfile to judge.
void Describe(Fields& fields, api::SchedulerProfile& profile);

}  // namespace berth::codec
