#pragma once

#include "api/codec/value.h"
#include "api/storage.h"

namespace berth::codec {

template <>
api::PersistentVolumeClaim Decode(Value object);
template <>
api::PersistentVolume Decode(Value object);
template <>
api::StorageClass Decode(Value object);
template <>
api::CsiNode Decode(Value object);
template <>
api::CsiDriver Decode(Value object);
template <>
api::CsiStorageCapacity Decode(Value object);
template <>
api::VolumeAttachment Decode(Value object);

api::ClaimTemplate DecodeClaimTemplate(Value object);
api::PodVolumes DecodePodVolumes(Value volumes, const std::string& pod_name);

// Merge patches that set off the volume controller. Each fails with 409 if its object has changed.
std::string EncodeClaimRefPatch(const api::ObjectMeta& volume, const api::ObjectMeta& claim);
std::string EncodeSelectedNodePatch(const api::ObjectMeta& claim, const std::string& node);

}  // namespace berth::codec
