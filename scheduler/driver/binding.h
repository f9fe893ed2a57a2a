#pragma once

#include "kube/client/client.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Posts the Binding, and doesn't return until the outcome is known: see BindingRules.
kube::Task<Result<>> PostBinding(kube::Client* client, const Bind* bind);

// Whether the pod is there and has no node. It doesn't return until the API server has said.
kube::Task<bool> IsStillPending(kube::Client* client, const api::ObjectMeta* pod);

}  // namespace berth::scheduler
