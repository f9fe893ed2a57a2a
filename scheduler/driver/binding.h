#pragma once

#include "kube/client/client.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Posts the Binding, and doesn't return until the outcome is known: see BindingRules.
kube::Task<Result<>> PostBinding(kube::Client* client, const Bind* bind);

// Makes the writes that start the binding of volumes. The watches tell how it ends.
kube::Task<Result<>> RequestVolumes(kube::Client* client, const BindVolumes* request);

}  // namespace berth::scheduler
