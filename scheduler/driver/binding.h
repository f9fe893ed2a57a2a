#pragma once

#include "kube/client/client.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Posts the Binding, and doesn't return until the outcome is known: see BindingRules.
kube::Task<Result<>> PostBinding(kube::Client* client, const Bind* bind);

}  // namespace berth::scheduler
