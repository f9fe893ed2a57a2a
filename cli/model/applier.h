#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "cli/model/snapshot.h"

namespace berth::cli {

// A pod that the API server would not create.
struct RefusedPod {
  scheduler::PodPtr pod;
  std::string why;
};

// A Deployment's rollout that ends no old pod until a new one runs beside them.
struct Surge {
  std::vector<scheduler::PodPtr> old_pods;
  std::vector<std::string> new_keys;
};

// Does to a Snapshot what `kubectl apply` and the cluster's controllers would, short of scheduling.
class Applier {
 public:
  // `ns` is for manifests that name none.
  Applier(Snapshot& snapshot, std::string ns, Time now)
      : snapshot_(snapshot), ns_(std::move(ns)), now_(now) {}

  // Pods and workloads come after what admission looks up, claims after what they bind to, and
  // ProvisioningRequests after their templates.
  static int TurnOf(std::string_view kind);
  static bool IsWorkload(std::string_view kind);
  // Of a kind whose pods Berth can't tell.
  static bool IsForeignWorkload(std::string_view api_version, std::string_view kind,
                                codec::Value object);

  // After a failure, which lists all that is wrong, the snapshot is as it was.
  Result<> Apply(std::string_view manifest);

  // After the last manifest, since each may free some of a quota. Takes the pods that admission
  // refuses out of the snapshot.
  std::vector<RefusedPod> Finish();

  std::function<void(size_t so_far)> on_pod_made = [](size_t /*so_far*/) {};

  std::set<std::string> made;  // The UIDs of what it has added or changed.
  std::vector<Surge> surges;
  std::set<std::string> warnings;
  std::set<std::string> unjudged;  // What may need room, and why nobody can say how much.

 private:
  using Json = nlohmann::json;

  struct NewPod {
    std::string key;
    std::string uid;
    std::string refusal;
  };

  void Stamp(Json& object);
  void Store(const Json& object);
  void NoteIfLeftOut(codec::Value object, const std::string& ns);
  void StoreReservation(const Json& object);
  Result<> Provision(const Json& object);
  Result<> StoreClaim(const Json& object);
  void StoreClaimOfAPod(Json claim, std::string& refusal);
  void MakeResourceClaims(Json& pod);
  std::string Admit(Json& pod, const Json& subject);  // Gives the refusal, if any.
  void StorePod(Json pod, std::string refusal);
  Result<> RollOut(const Json& workload);
  int64_t ReplicasOf(codec::Value workload);
  Json ControllerFor(const Json& workload, Json& pod);
  void AddDaemons(const Json& workload, const Json& pod, const std::string& refusal);
  void AddReplicas(const Json& workload, const Json& pod, int64_t count,
                   const std::string& refusal);
  void NoteWorkloadOf(const api::ObjectMeta& pod);
  std::vector<scheduler::PodPtr> PodsOf(const Json& workload);
  int64_t KeepUpToDate(const Json& workload, const Json& pod, int64_t most,
                       std::vector<scheduler::PodPtr>& replaced);

  Snapshot& snapshot_;
  std::string ns_;
  Time now_;
  codec::Document document_;
  std::vector<NewPod> new_pods_;
  // By "KIND NAMESPACE/NAME" of a workload: the keys of its pods, and perhaps of others. Unset
  // until the first rollout.
  std::optional<std::map<std::string, std::set<std::string>>> pods_by_workload_;
  // The minReplicas of HorizontalPodAutoscalers, by "KIND NAMESPACE/NAME" of a target yet to come.
  std::map<std::string, int64_t> least_replicas_;
};

}  // namespace berth::cli
