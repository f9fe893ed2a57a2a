#pragma once

#include "kube/client/client.h"
#include "kube/runtime/event_recorder.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Tells each victim why, and deletes it with its own grace period. As in kube-scheduler this is
// no Eviction: budgets were weighed already, and are only a preference.
kube::Task<Result<>> EvictVictims(kube::Client* client, kube::EventRecorder* events,
                                  const Preempt* preemption);

}  // namespace berth::scheduler
