#pragma once

#include <chrono>

#include "base/clock.h"
#include "kube/http/loop.h"
#include "kube/http/task.h"

namespace berth::kube {

class Connection;

struct SpliceLimits {
  Duration idle = std::chrono::hours(4);  // With no byte passing either way.
  // For one side to hang up, once the other has ended and all that it sent has been delivered.
  Duration linger = std::chrono::seconds(30);
};

// Copies bytes both ways, beginning with those already read, until both sides have ended. Nothing
// more is read from one side until the other has taken the last, so a slow reader slows the writer
// and costs no memory. Replaces the connections' deadlines.
Task<> Splice(Loop* loop, Connection* one, Connection* other, SpliceLimits limits);

}  // namespace berth::kube
