#include "e2e/owners/trial.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "api/codec/node.h"
#include "api/codec/reservation.h"
#include "base/file.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "e2e/owners/stock_pods.h"

namespace berth::owners {
namespace {

using kube::Target;

class Trial {
 public:
  Trial(const Case& it, const Stage& stage)
      : case_(it), stage_(stage), client_(kube::Client::For(stage.bed.admin).value()) {}

  Verdict Run() {
    Result<> done = Build();
    if (done) done = StartWorkload();
    if (done) {
      if (const Result<> held = ReserveWhatFits(); !held)
        return {Verdict::Kind::kRefused, held.error().message};
      done = FillNodes();
    }
    if (done) done = ScaleUp();
    if (done) return {};
    return {Verdict::Kind::kFailed, done.error().message + "\n" + Describe()};
  }

  // Deleting the namespaces would take longer than the case. What stays costs nothing.
  void ClearUp() {
    const auto remove = [&](const Target& target) {
      static_cast<void>(loop_.Run(client_->Delete(target, R"({"gracePeriodSeconds": 0,
          "propagationPolicy": "Background", "kind": "DeleteOptions", "apiVersion": "v1"})")));
    };
    remove(workload());
    remove(Target::Raw("/apis/apps/v1/namespaces/" + case_.ns + "/replicasets"));
    remove(OfTheCase("/api/v1/namespaces/default/pods"));
    remove(reservation());
    for (const std::string& ns : case_.namespaces)
      remove(Target::Raw("/api/v1/namespaces/" + ns + "/pods"));
    remove(Target::Raw("/api/v1/namespaces/" + case_.ns + "/persistentvolumeclaims"));
    remove(Target::Raw("/apis/storage.k8s.io/v1/namespaces/" + case_.ns + "/csistoragecapacities"));
    for (const char* collection :
         {"/api/v1/nodes", "/api/v1/persistentvolumes", "/apis/storage.k8s.io/v1/csinodes",
          "/apis/storage.k8s.io/v1/storageclasses"}) {
      remove(OfTheCase(collection));
    }
  }

 private:
  Target workload() const { return Target::Raw(case_.workload.collection + "/app"); }
  Target reservation() const { return {api::Reservation::kKind, case_.ns, "app"}; }
  Target OfTheCase(const std::string& collection) const {
    return Target::Raw(collection)
        .With("labelSelector", fmt::format("{}={}", kCaseLabel, case_.name));
  }
  bool IsOurs(const api::ObjectMeta& it) const {
    return api::Get(it.labels, kCaseLabel) == case_.name;
  }
  Objects<api::Pod> Owners() const {
    return stage_.pods.Where([&](const api::Pod& it) {
      return it.meta.ns == case_.ns && it.meta.labels.contains("owner");
    });
  }
  int64_t CountOwners(bool (*test)(const api::Pod&)) const {
    return std::ranges::count_if(Owners(), [&](const auto& it) { return test(*it); });
  }

  Result<> Build() {
    int64_t volumes = 0;
    for (const differential::Object& it : case_.objects) {
      Result<std::string> made;
      // A new namespace takes pods only once it has its ServiceAccount.
      lab::WaitUntil([&] {
        made = loop_.Run(client_->Create(Target::Raw(it.collection), it.body));
        return made || made.error().message.find("service") == std::string::npos;
      });
      if (!made && made.error().code != kube::kConflict) return Fail(made.error());
      if (it.collection.ends_with("/persistentvolumes")) ++volumes;
      codec::Document document;
      if (it.collection.ends_with("/nodes"))
        nodes_.push_back(codec::Decode<api::Node>(document.Parse(made.value()).value()));
    }
    const auto is_settled = [&](const api::PersistentVolume& it) {
      return IsOurs(it.meta) && (it.available || !it.claim_uid.empty());
    };
    const auto is_being_bound = [&](const api::PersistentVolumeClaim& it) {
      return it.meta.ns == case_.ns && !it.volume_name.empty() && !it.IsBound();
    };
    const Target account =
        Target::Raw("/api/v1/namespaces/" + case_.ns + "/serviceaccounts/default");
    const bool settled = lab::WaitUntil([&] {
      return std::ssize(stage_.volumes.Where(is_settled)) == volumes &&
             stage_.claims.Where(is_being_bound).empty() && loop_.Run(client_->Get(account));
    });
    if (!settled) return Fail("the volumes were not bound");
    return {};
  }

  // Replicas that can't run stay part of the case.
  Result<> StartWorkload() {
    const Result<std::string> made =
        loop_.Run(client_->Create(Target::Raw(case_.workload.collection), case_.workload.body));
    if (!made) return Fail(made.error());
    if (Await([&] { return CountOwners(Runs) == case_.replicas || CountOwners(Waits) > 0; }))
      return {};
    return Fail("the first replicas were never scheduled");
  }

  // If only some slots fit, it asks again for just those, which leaves Berth no room for error.
  Result<> ReserveWhatFits() {
    Result<> held = Reserve();
    if (held || held_ <= case_.replicas) return held;
    more_ = held_ - case_.replicas;
    static_cast<void>(loop_.Run(client_->Delete(reservation())));
    Await([&] { return !loop_.Run(client_->Get(reservation())); });
    return Reserve();
  }

  // Stops the command once Berth has said for a while that the slots don't fit, since any timeout
  // short enough for that would refuse good cases on a busy machine.
  Result<> Reserve() {
    constexpr int kLooks = 3;
    const std::filesystem::path log = stage_.bed.site->cluster->files() / (case_.name + ".log");
    const auto command =
        lab::Process::Start(stage_.bed.Reserve(case_.ns, case_.kind + "/app", more_), log);
    if (!command) return Fail(command.error());
    std::optional<int> code;
    for (int looks = 0; !code && looks < kLooks;) {
      Provision();
      code = (*command)->Wait(std::chrono::milliseconds(400));
      if (!code && IsPending()) ++looks;
    }
    if (code ? *code == 0 : (*command)->Stop() == 0) return {};
    return Fail("{}{}", ReadFile(log).value_or(""), why_pending_);
  }

  bool IsPending() {
    const Result<std::string> stored = loop_.Run(client_->Get(reservation()));
    if (!stored) return false;
    codec::Document document;
    const auto status = codec::Decode<api::Reservation>(document.Parse(*stored).value()).status;
    const api::Condition* ready = api::FindCondition(status.conditions, "Ready");
    if (ready == nullptr || status.phase != api::Reservation::Phase::kPending) return false;
    why_pending_ = ready->message;
    held_ = static_cast<int>(status.held);
    return true;
  }

  // The first round also tries for the room that markers keep, and any round may go by what the
  // watch has yet to correct. The pods that are left over wait too.
  Result<> FillNodes() {
    constexpr int kRounds = 4;
    for (int round = 0; round < kRounds; ++round) {
      std::vector<std::string> pods;
      for (const api::Node& node : nodes_) {
        const auto residents = stage_.pods.Where([&](const api::Pod& it) {
          if (TakesRoom(it)) return it.node_name == node.meta.name;
          return round > 0 && it.node_name.empty() && it.nominated_node == node.meta.name;
        });
        if (!IsShunned(node))
          std::ranges::move(PodsToFill(case_.name, node, residents), std::back_inserter(pods));
      }
      if (pods.empty()) return OfferToStockScheduler(PodsToWait(case_.name));
      if (Result<> offered = OfferToStockScheduler(pods); !offered) return offered;
    }
    return Fail("stock pods could not fill the nodes");
  }

  Objects<api::Pod> StockPods() const {
    return stage_.pods.Where(
        [&](const api::Pod& it) { return it.meta.ns == "default" && IsOurs(it.meta); });
  }

  // Whether a pod's anti-affinity to all others keeps stock pods off the node.
  bool IsShunned(const api::Node& node) const {
    return std::ranges::any_of(StockPods(), [&](const auto& it) {
      return Waits(*it) && it->not_scheduled->message.find("anti-affinity") != std::string::npos &&
             api::Get(it->spec->placement.node_selector, "kubernetes.io/hostname") ==
                 node.meta.name;
    });
  }

  Result<> OfferToStockScheduler(const std::vector<std::string>& pods) {
    for (const std::string& pod : pods) {
      const auto made = loop_.Run(client_->Create({api::Pod::kKind, "default"}, pod));
      if (!made) return Fail(made.error());
      ++stock_pods_;
    }
    const auto is_decided = [](const auto& it) { return TakesRoom(*it) || Waits(*it); };
    if (Await([&] { return std::ranges::count_if(StockPods(), is_decided) == stock_pods_; }))
      return {};
    return Fail("kube-scheduler did not try the stock pods");
  }

  Result<> ScaleUp() {
    if (std::ranges::none_of(StockPods(), [](const auto& it) { return Waits(*it); }))
      return Fail("no stock pod waits");
    const auto scaled =
        loop_.Run(client_->Patch(workload(), kube::PatchType::kMerge, case_.ScaledBy(more_)));
    if (!scaled) return Fail(scaled.error());
    const int wanted = case_.replicas + more_;
    if (Await([&] { return CountOwners(Runs) == wanted; })) return {};
    return Fail("`berth reserve --count {}` succeeded, but only {} of {} pods run", more_,
                CountOwners(Runs), wanted);
  }

  bool Await(const std::function<bool()>& condition) {
    return lab::WaitUntil(
        [&] {
          Provision();
          return condition();
        },
        std::chrono::seconds(30));
  }

  // Plays the storage driver, whose volumes can be reached from the chosen node's zone.
  void Provision() {
    const auto claims = stage_.claims.Where([&](const api::PersistentVolumeClaim& it) {
      return it.meta.ns == case_.ns && it.meta.annotations.contains(api::kSelectedNodeKey);
    });
    for (const auto& claim : claims) {
      if (!provisioned_.insert(claim->meta.uid).second) continue;
      const auto node =
          std::ranges::find(nodes_, api::Get(claim->meta.annotations, api::kSelectedNodeKey),
                            [](const api::Node& it) -> std::string_view { return it.meta.name; });
      const std::string zone = "topology.kubernetes.io/zone";
      nlohmann::json spec = {
          {"storageClassName", claim->terms.storage_class},
          {"accessModes", claim->terms.access_modes},
          {"capacity", {{"storage", claim->terms.bytes}}},
          {"claimRef",
           {{"namespace", case_.ns}, {"name", claim->meta.name}, {"uid", claim->meta.uid}}},
          {"csi", {{"driver", "disk.example.com"}, {"volumeHandle", claim->meta.uid}}}};
      spec["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0] = {
          {"key", zone}, {"operator", "In"}, {"values", {api::Get(node->meta.labels, zone)}}};
      const nlohmann::json volume = {
          {"metadata", {{"name", claim->meta.uid}, {"labels", {{kCaseLabel, case_.name}}}}},
          {"spec", spec}};
      if (!loop_.Run(client_->Create(api::PersistentVolume::kKind, volume.dump())))
        provisioned_.erase(claim->meta.uid);
    }
  }

  std::string Describe() {
    std::string text;
    const auto is_involved = [&](const api::Pod& it) {
      return it.meta.ns == case_.ns || IsOurs(it.meta) ||
             it.node_name.starts_with(case_.name + "-");
    };
    for (const auto& it : stage_.pods.Where(is_involved)) {
      text += fmt::format("pod {} of {}m CPU: {}\n", it->meta.Key(), it->spec->requests[api::kCpu],
                          Waits(*it) ? it->not_scheduled->message : it->node_name);
    }
    for (const auto& it :
         stage_.claims.Where([&](const auto& it) { return it.meta.ns == case_.ns; }))
      text += fmt::format("claim {}: {}\n", it->meta.name, it->volume_name);
    const std::string stored = loop_.Run(client_->Get(reservation())).value_or("{}");
    return text + "Reservation: " + nlohmann::json::parse(stored)["status"].dump();
  }

  const Case& case_;
  const Stage& stage_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::vector<api::Node> nodes_;
  std::set<std::string> provisioned_;  // The UIDs of claims.
  int more_ = case_.more;
  int held_ = 0;  // By the Reservation, when it was last seen Pending.
  int64_t stock_pods_ = 0;
  std::string why_pending_;
};

}  // namespace

Verdict Try(const Case& it, const Stage& stage) {
  Trial trial(it, stage);
  Verdict verdict = trial.Run();
  trial.ClearUp();
  return verdict;
}

}  // namespace berth::owners
