// The Applier's part that turns a workload into the pods that it has when its rollout is over.

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "base/text.h"
#include "cli/model/applier.h"
#include "cli/model/replicas.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

// Admission and controllers add labels, claims, and tolerations of a node's troubles. Anything else
// that differs means a new pod, which is the safe guess.
bool IsFromTemplate(const api::Pod& pod, const api::Pod& model) {
  const auto essence = [](api::Pod::Spec spec) {
    std::erase_if(spec.placement.tolerations,
                  [](const auto& it) { return it.key.starts_with("node.kubernetes.io/"); });
    spec.volumes.claims.clear();
    // The account itself may have declined its token.
    if (spec.home_tie == api::HomeTie::kNamedAccount) spec.home_tie = api::HomeTie::kNone;
    return spec;
  };
  const auto has_label = [&](const auto& label) {
    return label.first == "pod-template-hash" ||
           api::Get(pod.meta.labels, label.first) == label.second;
  };
  const auto has_claim = [&](const auto& claim) {
    return std::ranges::count(pod.spec->volumes.claims, claim) != 0;
  };
  return essence(*pod.spec) == essence(*model.spec) &&
         std::ranges::all_of(model.meta.labels, has_label) &&
         std::ranges::all_of(model.spec->volumes.claims, has_claim);
}

nlohmann::json ReferenceTo(const nlohmann::json& owner) {
  return nlohmann::json::array({{{"kind", owner["kind"]},
                                 {"name", owner["metadata"]["name"]},
                                 {"uid", owner["metadata"]["uid"]},
                                 {"controller", true}}});
}

void AddDaemonTolerations(nlohmann::json& spec) {
  for (const std::string_view trouble :
       {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    spec["tolerations"].push_back(
        {{"key", fmt::format("node.kubernetes.io/{}", trouble)}, {"operator", "Exists"}});
  }
}

// Whether a Deployment ends no pod to make room for a new one. A percentage is rounded down.
bool KeepsAllAvailable(codec::Value strategy, int64_t replicas) {
  const auto pods_in = [&](codec::Value amount, int64_t rounding) {
    if (amount && !amount.IsString()) return amount.Integer();
    const std::string percent = amount.String("25%");
    const int64_t share = ParseInteger(percent.substr(0, percent.size() - 1)).value_or(0);
    return (replicas * std::clamp<int64_t>(share, 0, 100) + rounding) / 100;
  };
  return strategy["type"].View() != "Recreate" &&
         pods_in(strategy["rollingUpdate"]["maxUnavailable"], 0) == 0 &&
         pods_in(strategy["rollingUpdate"]["maxSurge"], 99) > 0;
}

// The controller scales the old pods before it replaces any. Those that it adds are pending.
void ScaleTo(int64_t count, std::vector<scheduler::PodPtr>& pods) {
  while (std::ssize(pods) < count) {
    api::Pod added = {.meta = pods.front()->meta, .spec = pods.front()->spec};
    added.meta.name += fmt::format("-{}", pods.size());
    added.meta.uid = added.meta.Key();
    pods.push_back(std::make_shared<const api::Pod>(std::move(added)));
  }
  pods.resize(count);
}

}  // namespace

Result<> Applier::RollOut(const Json& workload) {
  const codec::Value value = document_.Parse(codec::Dump(workload)).value();
  const int64_t count = ReplicasOf(value);
  value["spec"]["ordinals"]["start"].IntegerIn(0, std::numeric_limits<int32_t>::max());
  const bool surges_first =
      workload["kind"] == "Deployment" && KeepsAllAvailable(value["spec"]["strategy"], count);
  if (!document_.errors().empty()) return Fail("{}", api::ToString(document_.errors()));

  Json pod = Json::parse(webhooks::PodIn(value)->Json());
  pod["metadata"]["namespace"] = workload["metadata"]["namespace"];
  pod["metadata"]["ownerReferences"] = ReferenceTo(ControllerFor(workload, pod));
  const std::string refusal = Admit(pod, workload);
  Surge surge;
  if (workload["kind"] == "DaemonSet") {
    KeepUpToDate(workload, pod, 0, surge.old_pods);
    AddDaemons(workload, pod, refusal);
    return {};
  }
  const size_t earlier = new_pods_.size();
  const int64_t kept = KeepUpToDate(workload, pod, count, surge.old_pods);
  AddReplicas(workload, pod, count - kept, refusal);
  for (const NewPod& it : std::span(new_pods_).subspan(earlier)) surge.new_keys.push_back(it.key);
  if (!surges_first || kept != 0 || count == 0 || surge.old_pods.empty()) return {};
  ScaleTo(count, surge.old_pods);
  surges.push_back(std::move(surge));
  return {};
}

// A suspended Job is meant to run, so it counts like any other.
int64_t Applier::ReplicasOf(codec::Value workload) {
  const std::string_view kind = workload["kind"].View();
  const std::string key = codec::DecodeMeta(workload["metadata"]).Key();
  int64_t count = PodsAtOnce(workload);
  // A manifest that leaves them out leaves them as they are.
  scheduler::KindList<api::Deployment, api::StatefulSet>::ForEach([&]<typename T>() {
    const auto stored = snapshot_.Find<T>(key);
    if (stored && kind == T::kKind.name && !workload["spec"]["replicas"]) count = stored->replicas;
  });
  const auto least = least_replicas_.extract(fmt::format("{} {}", kind, key));
  return least && count > 0 ? std::max(count, least.mapped()) : count;
}

// Stores the workload, and the ReplicaSet or Job that it would make. Returns the pod's controller.
Applier::Json Applier::ControllerFor(const Json& workload, Json& pod) {
  Json top = workload;
  Stamp(top);
  Store(top);
  const bool is_deployment = top["kind"] == "Deployment";
  if (!is_deployment && top["kind"] != "CronJob") return top;

  Json child = {{"apiVersion", top["apiVersion"]},
                {"kind", is_deployment ? "ReplicaSet" : "Job"},
                {"metadata",
                 {{"namespace", top["metadata"]["namespace"]},
                  {"name", top["metadata"]["name"].get<std::string>() + "-simulated"},
                  {"ownerReferences", ReferenceTo(top)}}}};
  if (is_deployment) {
    child["spec"]["selector"] = top["spec"]["selector"];
    pod["metadata"]["labels"]["pod-template-hash"] = "simulated";
  }
  Stamp(child);
  Store(child);
  return child;
}

// Under its controller too, which a later manifest may make a workload of its own.
void Applier::NoteWorkloadOf(const api::ObjectMeta& pod) {
  if (!pod.controller) return;
  for (const api::OwnerReference& it : {*pod.controller, snapshot_.WorkloadOf(pod)})
    (*pods_by_workload_)[fmt::format("{} {}/{}", it.kind, pod.ns, it.name)].insert(pod.Key());
}

std::vector<scheduler::PodPtr> Applier::PodsOf(const Json& workload) {
  if (!pods_by_workload_) {
    pods_by_workload_.emplace();
    for (const auto& [key, pod] : snapshot_.Of<api::Pod>()) NoteWorkloadOf(pod->meta);
  }
  const std::string kind = workload["kind"];
  const std::string ns = workload["metadata"]["namespace"];
  const std::string name = workload["metadata"]["name"];
  std::vector<scheduler::PodPtr> pods;
  for (const std::string& key : (*pods_by_workload_)[fmt::format("{} {}/{}", kind, ns, name)]) {
    const scheduler::PodPtr pod = snapshot_.Find<api::Pod>(key);
    const api::OwnerReference top = pod ? snapshot_.WorkloadOf(pod->meta) : api::OwnerReference();
    if (top.kind == kind && top.name == name) pods.push_back(pod);
  }
  return pods;
}

// Removes the workload's other pods, adds those that ran to `replaced`, and returns how many it
// kept.
int64_t Applier::KeepUpToDate(const Json& workload, const Json& pod, int64_t most,
                              std::vector<scheduler::PodPtr>& replaced) {
  const auto model = codec::Decode<api::Pod>(document_.Parse(codec::Dump(pod)).value());
  auto& pods = snapshot_.Of<api::Pod>();
  std::vector<scheduler::PodPtr> own = PodsOf(workload);
  std::ranges::stable_sort(own, {},
                           [](const auto& it) { return it->meta.name.size(); });  // By ordinal.

  int64_t kept = 0;
  for (const scheduler::PodPtr& it : own) {
    if (kept < most && !it->meta.deleted && !it->finished && IsFromTemplate(*it, model)) {
      ++kept;
      made.insert(it->meta.uid);
    } else {
      pods.erase(it->meta.Key());
      if (!it->meta.deleted && !it->finished && !it->node_name.empty()) replaced.push_back(it);
    }
  }
  return kept;
}

void Applier::AddReplicas(const Json& workload, const Json& pod, int64_t count,
                          const std::string& refusal) {
  const std::string ns = pod["metadata"]["namespace"];
  const std::string stem = workload["metadata"]["name"];
  const codec::Value spec = document_.Parse(codec::Dump(workload["spec"])).value();
  int64_t ordinal = spec["ordinals"]["start"].Integer();
  const auto claims =
      spec["volumeClaimTemplates"].Map([](auto it) { return Json::parse(it.Json()); });

  for (; count > 0; ++ordinal) {
    const std::string name = fmt::format("{}-{}", stem, ordinal);
    if (snapshot_.Find<api::Pod>(ns + "/" + name)) continue;
    Json replica = pod;
    std::string its_refusal = refusal;
    replica["metadata"]["name"] = name;
    for (Json claim : claims) {
      const std::string volume = claim["metadata"]["name"];
      claim["metadata"].update({{"namespace", ns}, {"name", volume + "-" + name}});
      StoreClaimOfAPod(std::move(claim), its_refusal);
      replica["spec"]["volumes"].push_back(
          {{"name", volume}, {"persistentVolumeClaim", {{"claimName", volume + "-" + name}}}});
    }
    StorePod(std::move(replica), std::move(its_refusal));
    --count;
  }
}

void Applier::AddDaemons(const Json& workload, const Json& pod, const std::string& refusal) {
  Json daemon = pod;
  AddDaemonTolerations(daemon["spec"]);
  const api::Placement placement =
      codec::Decode<api::Pod>(document_.Parse(codec::Dump(daemon)).value()).spec->placement;
  for (const auto& [name, node] : snapshot_.Of<api::Node>()) {
    if (!placement.Selects(node->meta) || placement.IsRepelledBy(node->taints)) continue;
    const Json only_here = {{"key", "metadata.name"}, {"operator", "In"}, {"values", {name}}};
    daemon["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] = {
        {"nodeSelectorTerms", Json::array({{{"matchFields", Json::array({only_here})}}})}};
    daemon["metadata"]["name"] = workload["metadata"]["name"].get<std::string>() + "-" + name;
    StorePod(daemon, refusal);
  }
}

}  // namespace berth::cli
