#include "e2e/differential/oracle.h"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "api/codec/storage.h"
#include "base/check.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::differential {
namespace {

template <typename T>
T OrDie(Result<T> result) {
  if (!result) Die(result.error().message.c_str());
  return std::move(*result);
}

std::string SchedulerConfig(const World& world, const std::string& kubeconfig) {
  return nlohmann::json{
      {"apiVersion", "kubescheduler.config.k8s.io/v1"},
      {"kind", "KubeSchedulerConfiguration"},
      {"clientConnection", {{"kubeconfig", kubeconfig}, {"qps", 1000}, {"burst", 1000}}},
      {"leaderElection", {{"leaderElect", false}}},
      {"percentageOfNodesToScore", 100},
      {"profiles", nlohmann::json::array({nlohmann::json::parse(world.profile)})}}
      .dump();
}

}  // namespace

Oracle::Oracle(const World& world, Scheduler scheduler)
    : plane_(OrDie(lab::ControlPlane::Start())),
      client_(
          OrDie(kube::Client::For(OrDie(kube::LoadConfig({.kubeconfig = plane_->kubeconfig()}))))) {
  for (const Object& object : world.objects) Create(object);
  const std::string kubeconfig = plane_->kubeconfig();
  volume_controller_ = OrDie(plane_->Launch(
      "kube-controller-manager",
      {"--kubeconfig=" + kubeconfig, "--controllers=persistentvolume-binder-controller",
       "--kube-api-qps=1000", "--leader-elect=false", "--secure-port=0"}));
  AwaitVolumes();

  // It starts last, so that its caches have the whole world before it sees a pod.
  config_ = OrDie(plane_->files().Write("scheduler.json", SchedulerConfig(world, kubeconfig)));
  if (scheduler == Scheduler::kBerth) {
    if (const Result<> installed = lab::InstallBerth(*plane_); !installed)
      Die(installed.error().message.c_str());
    berth_ = OrDie(lab::Berth::Start(*plane_, {"--config=" + config_}));
    return;
  }
  scheduler_ =
      OrDie(plane_->Launch("kube-scheduler", {"--config=" + config_, "--secure-port=0",
                                              "--vmodule=schedule_one=10,eventhandlers=3"}));
  log_.open(plane_->files() / "kube-scheduler.log");
}

std::string Oracle::Must(kube::Client::Reply request) {
  return OrDie(loop_.Run(std::move(request)));
}

std::string Oracle::Create(const Object& object) {
  std::string stored = Must(client_->Create(kube::Target::Raw(object.collection), object.body));
  const std::string path =
      object.collection + "/" + nlohmann::json::parse(stored)["metadata"].value("name", "");
  if (!object.status.empty())
    Must(client_->Patch(kube::Target::Raw(path + "/status"), kube::PatchType::kMerge,
                        object.status));
  if (object.terminating) Must(client_->Delete(kube::Target::Raw(path)));
  return stored;
}

void Oracle::ForceDelete(const api::ObjectMeta& pod) {
  Must(client_->Delete({api::Pod::kKind, pod}, kube::DeleteOnly(pod.uid, 0)));
}

// A handler takes its events in order, and logs each. A pod on no real node changes no verdict.
void Oracle::AwaitDeletions() {
  const std::string name = fmt::format("sentinel-{}", ++sentinels_);
  Must(client_->Create(
      {api::Pod::kKind, "default"},
      fmt::format(R"({{"metadata": {{"name": "{}"}}, "spec": {{"nodeName": "nowhere",
                      "containers": [{{"name": "app", "image": "app"}}]}}}})",
                  name)));
  const auto is_logged = [&] {
    log_.clear();
    for (std::string line; std::getline(log_, line);) {
      if (line.ends_with(fmt::format(R"("Add event for scheduled pod" pod="default/{}")", name)))
        return true;
    }
    return false;
  };
  Check(lab::WaitUntil(is_logged), "kube-scheduler sees the sentinel");
}

void Oracle::AwaitVolumes() {
  const auto is_settled = [](const auto& it) { return it->available || !it->claim_uid.empty(); };
  const auto is_as_asked = [](const auto& it) { return it->volume_name.empty() || it->IsBound(); };
  Check(lab::WaitUntil([&] {
          return std::ranges::all_of(List<api::PersistentVolume>(), is_settled) &&
                 std::ranges::all_of(List<api::PersistentVolumeClaim>(), is_as_asked);
        }),
        "the volume controller settles");
}

Outcome Oracle::Await(api::Pod& pod, size_t expected_victims) {
  Check(lab::WaitUntil([&] {
          Provision(pod);
          pod = Parsed<api::Pod>(Must(client_->Get({api::Pod::kKind, pod.meta})));
          return !pod.node_name.empty() || pod.not_scheduled;
        }),
        "kube-scheduler decides");

  Outcome outcome{.nominated_node = pod.nominated_node};
  ReadScores(pod.meta.Key(), outcome);
  if (!pod.node_name.empty()) outcome.feasible.insert(pod.node_name);
  if (pod.not_scheduled) outcome.message = pod.not_scheduled->message;
  lab::WaitUntil([&] {
    if (pod.nominated_node.empty()) return true;
    for (const auto& other : List<api::Pod>()) {
      if (other->preempted) outcome.victims.insert(other->meta.Key());
    }
    return outcome.victims.size() >= std::max<size_t>(expected_victims, 1);
  });
  return outcome;
}

// Plays the storage driver for the claims that the scheduler has chosen a node for.
void Oracle::Provision(const api::Pod& pod) {
  for (const api::PodVolumes::Claim& wanted : pod.spec->volumes.claims) {
    const auto stored =
        loop_.Run(client_->Get({api::PersistentVolumeClaim::kKind, pod.meta.ns, wanted.name}));
    if (!stored) continue;
    const auto claim = Parsed<api::PersistentVolumeClaim>(*stored);
    if (claim.IsBound() || !claim.meta.annotations.contains(api::kSelectedNodeKey)) continue;
    const nlohmann::json spec = {
        {"storageClassName", claim.terms.storage_class},
        {"accessModes", claim.terms.access_modes},
        {"capacity", {{"storage", claim.terms.bytes}}},
        {"claimRef",
         {{"namespace", claim.meta.ns}, {"name", claim.meta.name}, {"uid", claim.meta.uid}}},
        {"csi", {{"driver", "disk.example.com"}, {"volumeHandle", claim.meta.uid}}}};
    const nlohmann::json volume = {{"metadata", {{"name", claim.meta.uid}}}, {"spec", spec}};
    const auto made = loop_.Run(client_->Create(api::PersistentVolume::kKind, volume.dump()));
    Check(made || made.error().code == kube::kConflict, "the volume is made");
  }
}

// The scores are logged before the pod is bound, so they are all there.
void Oracle::ReadScores(const std::string& pod_key, Outcome& outcome) {
  static const RE2 kScore(
      R"re("Plugin scored node for pod".* pod="(\S+)" plugin="(\S+)" node="(\S+)" score=(\d+))re");
  log_.clear();
  for (std::string line; std::getline(log_, line);) {
    std::string pod;
    std::string plugin;
    std::string node;
    int64_t score = 0;
    if (!RE2::PartialMatch(line, kScore, &pod, &plugin, &node, &score) || pod != pod_key) continue;
    outcome.feasible.insert(node);
    if (score != 0) outcome.scores[plugin + " on " + node] = score;
  }
}

}  // namespace berth::differential
