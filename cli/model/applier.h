#pragma once

#include <set>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "cli/model/snapshot.h"

namespace berth::cli {

// Does to a Snapshot what `kubectl apply` and the cluster's controllers would, short of scheduling.
class Applier {
 public:
  // `ns` is for manifests that name none.
  Applier(Snapshot& snapshot, std::string ns, Time now)
      : snapshot_(snapshot), ns_(std::move(ns)), now_(now) {}

  // Pods and workloads come after what admission looks up, and claims after what they bind to.
  static int TurnOf(std::string_view kind);
  static bool IsWorkload(std::string_view kind);

  // After a failure, which lists all that is wrong, the snapshot is as it was.
  Result<> Apply(std::string_view manifest);

  std::set<std::string> made;  // The UIDs of what it has added or changed.
  std::set<std::string> warnings;

 private:
  using Json = nlohmann::json;

  void Stamp(Json& object);
  void Store(const Json& object);
  void WarnIfLeftOut(codec::Value object);
  void StoreReservation(const Json& object);
  void StoreClaim(const Json& object);
  void Admit(Json& pod);
  void ResolvePriority(Json& spec);
  void StorePod(Json pod);
  Result<> RollOut(const Json& workload);
  Json ControllerFor(const Json& workload, Json& pod);
  void AddDaemons(const Json& workload, const Json& pod);
  void AddReplicas(const Json& workload, const Json& pod, int64_t count);
  int64_t KeepUpToDate(const Json& workload, const Json& pod, int64_t most);

  Snapshot& snapshot_;
  std::string ns_;
  Time now_;
  codec::Document document_;
};

}  // namespace berth::cli
