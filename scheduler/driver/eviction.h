#pragma once

#include "kube/client/client.h"
#include "kube/runtime/event_recorder.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

kube::Client::Reply Annotate(kube::Client& client, const api::ObjectMeta& pod,
                             const api::StringMap& annotations);

// Tells the pod why, and deletes it with its own grace period. As in kube-scheduler this is no
// Eviction, so no budget can stop it.
kube::Client::Reply Disrupt(kube::Client* client, PodPtr victim, std::string message);

// Disrupts each victim. Budgets were weighed already, and are only a preference.
kube::Task<Result<>> EvictVictims(kube::Client* client, kube::EventRecorder* events,
                                  const Preempt* preemption);

}  // namespace berth::scheduler
