#include "cli/model/applier.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/node.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/codec/storage.h"
#include "api/offloading.h"
#include "api/time.h"
#include "base/text.h"
#include "cli/model/claims.h"
#include "cli/validation/judgement.h"
#include "webhooks/pod_mutations.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

// Reads every field that the Applier relies on, so that none can be of a type that surprises it.
void CheckForApply(codec::Value object) {
  object["apiVersion"].Required().View();
  object["kind"].Required().View();
  const codec::Value metadata = object["metadata"];
  if (metadata["generateName"].View().empty()) metadata["name"].Required();
  codec::DecodeMeta(metadata);
  if (!object.errors().empty()) return;

  if (const std::optional<codec::Value> pod = webhooks::PodIn(object)) {
    codec::Decode<api::Pod>(*pod);
    const codec::Value spec = (*pod)["spec"];
    spec["priorityClassName"].View();
    if (spec["containers"].Items().empty()) spec["containers"].Reject("Required value");
    for (const codec::Value volume : spec["volumes"].Items()) {
      volume["name"].Required().View();
      codec::Decode<api::PersistentVolumeClaim>(volume["ephemeral"]["volumeClaimTemplate"]);
    }
    for (const codec::Value claim : object["spec"]["volumeClaimTemplates"].Items()) {
      codec::Decode<api::PersistentVolumeClaim>(claim);
      claim["metadata"]["name"].Required();
    }
  }
  Snapshot().Add(object["apiVersion"].View(), object["kind"].View(), object);
}

// With what a kubelet would have reported.
void FillInNode(nlohmann::json& node) {
  nlohmann::json& status = node["status"];
  if (status["allocatable"].is_null()) status["allocatable"] = status["capacity"];
  status["allocatable"].emplace("pods", "110");
  node["metadata"]["labels"].emplace("kubernetes.io/hostname", node["metadata"]["name"]);
  node["metadata"]["labels"].emplace("kubernetes.io/os", "linux");
}

}  // namespace

// Pods come before workloads, whose replicas then take other names.
int Applier::TurnOf(std::string_view kind) {
  if (kind == api::PersistentVolumeClaim::kKind.name) return 1;
  if (kind == api::Pod::kKind.name) return 2;
  return IsWorkload(kind) ? 3 : 0;
}

bool Applier::IsWorkload(std::string_view kind) {
  constexpr std::array kWorkloads = {
      "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController",
      "Job",        "CronJob",     "DaemonSet"};
  return std::ranges::count(kWorkloads, kind) != 0;
}

Result<> Applier::Apply(std::string_view manifest) {
  codec::Document strict(codec::Document::Mode::kStrict);
  const codec::Value value = strict.Parse(manifest).value();
  const api::FieldErrors refusals = JudgeManifest(manifest).errors;
  if (!refusals.empty()) return Fail("{}", api::ToString(refusals));
  CheckForApply(value);
  if (!strict.errors().empty()) return Fail("{}", api::ToString(strict.errors()));

  Json object = Json::parse(manifest);
  Json& metadata = object["metadata"];
  if (value["metadata"]["namespace"].View().empty()) metadata["namespace"] = ns_;
  if (value["metadata"]["name"].View().empty()) {
    metadata["name"] = fmt::format("{}{}", value["metadata"]["generateName"].View(), made.size());
  }
  WarnIfLeftOut(value);
  const auto is = [&](const api::Kind& kind) {
    return IsOfKind(value["apiVersion"].View(), value["kind"].View(), kind);
  };
  if (webhooks::PodIn(value) && IsWorkload(value["kind"].View())) return RollOut(object);
  if (is(api::Pod::kKind)) {
    Admit(object);
    StorePod(std::move(object));
    return {};
  }

  Stamp(object);
  if (is(api::PersistentVolumeClaim::kKind)) {
    StoreClaim(object);
  } else if (is(api::Reservation::kKind)) {
    StoreReservation(object);
  } else if (is(api::PersistentVolume::kKind)) {
    object["status"].emplace("phase", "Available");
    if (!snapshot_.Find<api::PersistentVolume>(metadata["name"])) Store(object);
  } else {
    if (is(api::Node::kKind)) FillInNode(object);
    Store(object);
  }
  return {};
}

// An answer of "it fits" must not rest on something that was passed over in silence.
void Applier::WarnIfLeftOut(codec::Value object) {
  constexpr std::array kUnsimulated = {"LimitRange",    "RuntimeClass",  "ResourceQuota",
                                       "Advertisement", "ResourceOffer", "HorizontalPodAutoscaler"};
  const std::string_view kind = object["kind"].View();
  const std::string subject = fmt::format("{} {}", kind, object["metadata"]["name"].View());
  const codec::Value spec = object["spec"];
  if (const std::optional<codec::Value> pod = webhooks::PodIn(object)) {
    if (codec::Decode<api::Pod>(*pod).spec.requests.empty())
      warnings.insert(subject + " requests no resources");
  } else if (std::ranges::count(kUnsimulated, kind) != 0) {
    warnings.insert(fmt::format("the effect of a {} is not simulated", kind));
  } else if (spec["template"] || spec["replicas"] || spec["tasks"] || spec["containers"]) {
    warnings.insert(fmt::format("{} is left out: Berth doesn't know the pods of that kind in {}",
                                subject, object["apiVersion"].View()));
  }
}

// Each is a moment younger than the last, so that pods queue in the order of their files.
void Applier::Stamp(Json& object) {
  const Time created = now_ + Duration(made.size());
  const std::string uid = fmt::format("new-{}", made.size());
  made.insert(uid);
  object["metadata"].update({{"uid", uid},
                             {"resourceVersion", "1"},
                             {"generation", 1},
                             {"creationTimestamp", api::FormatMicroTime(created)}});
}

void Applier::Store(const Json& object) {
  const codec::Value value = document_.Parse(codec::Dump(object)).value();
  snapshot_.Add(value["apiVersion"].View(), value["kind"].View(), value);
}

// An edit keeps the slots that are held.
void Applier::StoreReservation(const Json& object) {
  auto reservation = codec::Decode<api::Reservation>(document_.Parse(codec::Dump(object)).value());
  reservation.status = {};
  reservation.meta.created = now_;
  if (const auto stored = snapshot_.Find<api::Reservation>(reservation.meta.Key())) {
    reservation.meta = stored->meta;
    reservation.status = stored->status;
    made.insert(stored->meta.uid);
  }
  snapshot_.Set(std::move(reservation));
}

void Applier::StoreClaim(const Json& object) {
  const codec::Value value = document_.Parse(codec::Dump(object)).value();
  auto claim = codec::Decode<api::PersistentVolumeClaim>(value);
  if (snapshot_.Find<api::PersistentVolumeClaim>(claim.meta.Key())) return;
  const bool names_no_class =
      !value["spec"]["storageClassName"] && claim.terms.storage_class.empty();
  AddClaim(snapshot_, std::move(claim), names_no_class);
}

void Applier::Admit(Json& pod) {
  ResolvePriority(pod["spec"]);
  const auto ns = snapshot_.Find<api::Namespace>(pod["metadata"]["namespace"]);
  if (!ns) return;
  const auto mutate = [&](std::string_view hook) {
    Json patch = Json::array();
    webhooks::FindPodMutation(hook)(document_.Parse(codec::Dump(pod)).value(), patch);
    pod.patch_inplace(patch);
  };
  if (api::Get(ns->meta.labels, "berth.dev/schedule") == "true") mutate("schedule");
  if (api::NamespaceOffloads(ns->meta.labels)) mutate("offload");
}

void Applier::ResolvePriority(Json& spec) {
  const std::string name = spec["priorityClassName"].is_string() ? spec["priorityClassName"] : "";
  for (const auto& [key, it] : snapshot_.Of<api::PriorityClass>()) {
    if (name.empty() ? !it->is_default : key != name) continue;
    spec["priority"] = it->value;
    if (!it->may_preempt) spec["preemptionPolicy"] = "Never";
    return;
  }
  if (name == "system-cluster-critical" || name == "system-node-critical") {
    spec["priority"] = name == "system-node-critical" ? 2'000'001'000 : 2'000'000'000;
  } else if (!name.empty() && spec["priority"].is_null()) {
    warnings.insert(
        fmt::format("there is no PriorityClass {}, so its pods count as priority 0; a "
                    "cluster without it would refuse them",
                    Quote(name)));
  }
}

void Applier::StorePod(Json pod) {
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}, {"status", nullptr}});
  Stamp(pod);
  Store(pod);

  const Json& meta = pod["metadata"];
  for (Json& volume : pod["spec"]["volumes"]) {
    if (volume["ephemeral"].is_null()) continue;
    Json claim = volume["ephemeral"]["volumeClaimTemplate"];
    const Json owner = {
        {"kind", "Pod"}, {"name", meta["name"]}, {"uid", meta["uid"]}, {"controller", true}};
    claim["metadata"] = {
        {"namespace", meta["namespace"]},
        {"name", meta["name"].get<std::string>() + "-" + volume["name"].get<std::string>()},
        {"ownerReferences", Json::array({owner})}};
    Stamp(claim);
    StoreClaim(claim);
  }
}

}  // namespace berth::cli
