#pragma once

#include "api/codec/value.h"
#include "api/quota.h"
#include "api/workload.h"

namespace berth::codec {

template <>
api::Namespace Decode(Value object);
template <>
api::Job Decode(Value object);
template <>
api::CronJob Decode(Value object);
template <>
api::PodTemplate Decode(Value object);
template <>
api::ReplicaSet Decode(Value object);
template <>
api::Deployment Decode(Value object);
template <>
api::StatefulSet Decode(Value object);
template <>
api::DaemonSet Decode(Value object);
template <>
api::ReplicationController Decode(Value object);
template <>
api::Service Decode(Value object);
template <>
api::NetworkPolicy Decode(Value object);
template <>
api::PodDisruptionBudget Decode(Value object);
template <>
api::PriorityClass Decode(Value object);
template <>
api::ResourceQuota Decode(Value object);

}  // namespace berth::codec
