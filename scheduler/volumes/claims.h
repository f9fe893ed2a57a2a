#pragma once

#include <memory>
#include <vector>

#include "api/storage.h"
#include "scheduler/framework/cycle.h"

// What the volume plugins share.
namespace berth::scheduler {

using VolumeKinds =
    KindList<api::PersistentVolumeClaim, api::PersistentVolume, api::StorageClass, api::CsiNode,
             api::CsiDriver, api::CsiStorageCapacity, api::VolumeAttachment>;
using ClaimPtr = std::shared_ptr<const api::PersistentVolumeClaim>;
using VolumePtr = std::shared_ptr<const api::PersistentVolume>;

// The pod's claims, each once. Fails, in kube-scheduler's words, if one can't be used at all.
Result<std::vector<ClaimPtr>> ClaimsOf(const api::Pod& pod, const Catalog& catalog);

// Whether the change is of a node, or of an object that has to do with volumes.
bool ConcernsVolumes(const Change& change);

// Whether a pod with volumes has left its node.
bool FreesVolumes(const Change& change);

}  // namespace berth::scheduler
