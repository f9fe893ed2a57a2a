#pragma once

#include <functional>

#include "base/result.h"
#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

using Request = std::function<Result<>()>;
using ReplyHandler = std::function<void(const Result<>&)>;

// Runs `request` at most once and `on_reply` once, both later. Under faults the request may be
// refused or lost, its reply may be lost, and it may land long after the sender has timed out.
void Send(World& world, Request request, ReplyHandler on_reply);

}  // namespace berth::scheduler::simulation
