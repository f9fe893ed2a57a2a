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

  webhooks::Validate(object);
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

// What a kubelet or the volume controller would have reported.
void FillStatus(nlohmann::json& object) {
  nlohmann::json& status = object["status"];
  if (object["kind"] == api::Node::kKind.name) {
    if (status["allocatable"].is_null()) status["allocatable"] = status["capacity"];
    status["allocatable"].emplace("pods", "110");
    object["metadata"]["labels"].emplace("kubernetes.io/hostname", object["metadata"]["name"]);
    object["metadata"]["labels"].emplace("kubernetes.io/os", "linux");
  } else if (object["kind"] == api::PersistentVolume::kKind.name) {
    status.emplace("phase", "Available");
  }
}

}  // namespace

int Applier::TurnOf(std::string_view kind) {
  if (kind == "PersistentVolumeClaim") return 1;
  const std::set<std::string_view> makers = {"Pod",        "Deployment", "StatefulSet",
                                             "ReplicaSet", "Job",        "ReplicationController",
                                             "CronJob",    "DaemonSet"};
  return makers.contains(kind) ? 2 : 0;
}

Result<> Applier::Apply(std::string_view manifest) {
  codec::Document strict(codec::Document::Mode::kStrict);
  const codec::Value value = strict.Parse(manifest).value();
  if (!value.IsObject())
    return Fail("not a Kubernetes object: expected a map with apiVersion and kind");
  CheckForApply(value);
  if (!strict.errors().empty()) return Fail("{}", api::ToString(strict.errors()));

  Json object = Json::parse(manifest);
  Json& metadata = object["metadata"];
  if (value["metadata"]["namespace"].View().empty()) metadata["namespace"] = ns_;
  if (value["metadata"]["name"].View().empty()) {
    metadata["name"] = fmt::format("{}{}", value["metadata"]["generateName"].View(), made.size());
  }
  const std::string_view kind = value["kind"].View();
  const bool has_pod = webhooks::PodIn(value) && TurnOf(kind) == 2;
  if (has_pod && kind != api::Pod::kKind.name) return RollOut(object);
  if (has_pod) {
    Admit(object);
    StorePod(std::move(object));
    return {};
  }

  Stamp(object);
  if (kind == api::PersistentVolumeClaim::kKind.name) {
    StoreClaim(object);
  } else if (object["apiVersion"] == api::Reservation::kKind.api_version && kind == "Reservation") {
    StoreReservation(object);
  } else if (kind != "PersistentVolume" ||
             !snapshot_.Find<api::PersistentVolume>(metadata["name"])) {
    if (kind == "Node" || kind == "PersistentVolume") FillStatus(object);
    Store(object);
  }
  return {};
}

void Applier::Stamp(Json& object) {
  clock_ += Duration(1);
  const std::string uid = fmt::format("new-{}", made.size());
  made.insert(uid);
  object["metadata"].update({{"uid", uid},
                             {"resourceVersion", "1"},
                             {"generation", 1},
                             {"creationTimestamp", api::FormatMicroTime(clock_)}});
}

void Applier::Store(const Json& object) {
  const codec::Value value = document_.Parse(codec::Dump(object)).value();
  const std::string_view kind = value["kind"].View();
  snapshot_.Add(value["apiVersion"].View(), kind, value);
  if (std::set<std::string_view>{"LimitRange", "RuntimeClass", "ResourceQuota", "Advertisement",
                                 "ResourceOffer", "HorizontalPodAutoscaler"}
          .contains(kind)) {
    warnings.insert(fmt::format("the effect of a {} is not simulated", kind));
  }
}

// An edit keeps the slots that are held.
void Applier::StoreReservation(const Json& object) {
  auto reservation = codec::Decode<api::Reservation>(document_.Parse(codec::Dump(object)).value());
  reservation.status = {};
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
