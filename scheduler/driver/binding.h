#pragma once

#include "kube/client/client.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Posts the Binding, and doesn't return until the outcome is known: a reply can be lost although
// the write landed. It fails only if the pod was not bound, so that its room is safe to reuse.
kube::Task<Result<>> PostBinding(kube::Client* client, const Bind* bind);

}  // namespace berth::scheduler
