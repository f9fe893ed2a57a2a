#pragma once

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Those that a Reservation can be `like`, beside a single pod.
using WorkloadKinds = KindList<api::Deployment, api::StatefulSet, api::Job, api::CronJob,
                               api::PodTemplate, api::ReplicaSet, api::ReplicationController>;

// Whether the catalog has the workload. True of any kind that it doesn't keep.
bool MayExist(const api::Reservation::Controller& workload, const std::string& ns,
              const Catalog& catalog);

// With the defaults that the namespace gives it.
Result<api::Pod> PodOfTemplate(const std::string& json, const std::string& ns,
                               const Catalog& catalog);

// Works out the next pod of the workload that the hold is `like`, and has the hold follow that. It
// takes a pass over the workload's pods.
void FollowWorkload(Cluster& cluster, Hold& hold);

}  // namespace berth::scheduler
