#pragma once

#include <optional>

#include "api/codec/value.h"
#include "base/clock.h"

namespace berth::webhooks {

// Refuses a Reservation that is firm or has a startAt, if it asks for a window that is over. This
// depends on the clock, so it is no rule of the codec's, which reads stored objects too.
//
// `old` is what an update replaces. An update may end a window early, or leave one as it was. Other
// kinds, and objects that have errors already, are left alone.
void CheckWindowIsNotOver(codec::Value object, std::optional<codec::Value> old, Time now);

}  // namespace berth::webhooks
