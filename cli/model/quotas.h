#pragma once

// What the API server's admission makes of ResourceQuotas.

#include <map>

#include "cli/model/snapshot.h"

namespace berth::cli {

// How much of each quota the pods take that have been counted.
class QuotaTally {
 public:
  // Starts with no pod. The snapshot's quotas must outlive it.
  explicit QuotaTally(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // One that exists, whether or not there is room for it.
  void Count(const api::Pod& pod);
  // A new one, unless a quota has no room for it.
  Result<> Admit(const api::Pod& pod);

 private:
  const Snapshot& snapshot_;
  std::map<const api::ResourceQuota::Entry*, int64_t> used_;
};

// A quota on CPU or memory refuses a container that leaves those unstated.
Result<> CheckStatesWhatQuotasCount(codec::Value pod, const Snapshot& snapshot);

// For a claim that is not in the snapshot yet.
Result<> CheckQuotasOn(const api::PersistentVolumeClaim& claim, const Snapshot& snapshot);

}  // namespace berth::cli
