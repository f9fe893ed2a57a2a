#include "cli/model/applier.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/custom_kinds.h"
#include "api/codec/meta.h"
#include "api/codec/node.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/codec/reservation_schedule.h"
#include "api/codec/storage.h"
#include "api/provisioning_request.h"
#include "api/time.h"
#include "cli/model/admission.h"
#include "cli/model/claims.h"
#include "cli/model/quotas.h"
#include "cli/model/replicas.h"
#include "cli/validation/judgement.h"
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
    for (const char* name : {"priorityClassName", "runtimeClassName"}) spec[name].View();
    spec["resources"]["limits"].ResourceList();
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
  if (object["kind"].View() == kAutoscalerKind) {
    object["spec"]["minReplicas"].IntegerIn(0, kMostPodsAtOnce);
    for (const char* field : {"kind", "name"}) object["spec"]["scaleTargetRef"][field].Required();
  }
  Snapshot().Add(object["apiVersion"].View(), object["kind"].View(), object);
}

// Whether the spec of a kind that Berth doesn't know has, at any depth, what only a maker of pods
// has: containers, an image, a number of replicas, or requests for resources.
bool LooksLikeAWorkload(codec::Value spec, int depth = 0) {
  constexpr int kDeepest = 12;
  const auto within = [&](codec::Value it) { return LooksLikeAWorkload(it, depth + 1); };
  if (depth > kDeepest) return false;
  if (spec.IsArray()) return std::ranges::any_of(spec.Items(), within);
  if (!spec.IsObject()) return false;
  return std::ranges::any_of(spec.Fields(), [&](const auto& field) {
    const auto& [key, value] = field;
    if (key == "openAPIV3Schema") return false;  // It only describes such fields.
    if (key == "containers" || key == "tasks") return value.IsArray();
    if (key == "image" && value.IsString()) return true;
    if (key == "replicas" || key == "instances") return !value.IsObject();
    if (key == "resources" && value.IsObject() && (value["requests"] || value["limits"])) {
      return true;
    }
    return within(value);
  });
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
  if (kind == api::ProvisioningRequest::kKind.name) return 1;
  if (kind == api::Pod::kKind.name) return 2;
  return IsWorkload(kind) ? 3 : 0;
}

bool Applier::IsWorkload(std::string_view kind) {
  constexpr std::array kWorkloads = {
      "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController",
      "Job",        "CronJob",     "DaemonSet"};
  return std::ranges::count(kWorkloads, kind) != 0;
}

bool Applier::IsForeignWorkload(std::string_view api_version, std::string_view kind,
                                codec::Value object) {
  return !webhooks::PodIn(object) && !Snapshot::Holds(api_version, kind) &&
         codec::FindCustomKind(object) == nullptr && LooksLikeAWorkload(object["spec"]);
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
  NoteIfLeftOut(value, metadata["namespace"]);
  const auto is = [&](const api::Kind& kind) {
    return IsOfKind(value["apiVersion"].View(), value["kind"].View(), kind);
  };
  if (webhooks::PodIn(value) && IsWorkload(value["kind"].View())) return RollOut(object);
  if (is(api::ReservationSchedule::kKind)) {
    auto schedule = codec::Decode<api::ReservationSchedule>(value);
    schedule.meta.ns = metadata["namespace"];
    schedule.meta.name = metadata["name"];
    return Apply(codec::EncodeWindow(schedule, schedule.WindowAfter(now_)));
  }
  if (is(api::ProvisioningRequest::kKind)) return Provision(object);
  if (is(api::Pod::kKind)) {
    std::string refusal = Admit(object, object);
    StorePod(std::move(object), std::move(refusal));
    return {};
  }

  Stamp(object);
  if (is(api::PersistentVolumeClaim::kKind)) return StoreClaim(object);
  if (is(api::Reservation::kKind)) {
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

std::vector<RefusedPod> Applier::Finish() {
  for (const std::string& target : least_replicas_ | std::views::keys) {
    unjudged.insert(
        fmt::format("a {} scales {}, which is no workload in the files", kAutoscalerKind, target));
  }
  auto& pods = snapshot_.Of<api::Pod>();
  std::vector<RefusedPod> newcomers;
  for (NewPod& it : new_pods_) {
    const scheduler::PodPtr pod = snapshot_.Find<api::Pod>(it.key);
    if (!pod || pod->meta.uid != it.uid) continue;  // A later manifest has replaced it.
    newcomers.push_back({pod, std::move(it.refusal)});
    pods.erase(it.key);
  }
  QuotaTally quotas(snapshot_);
  for (const scheduler::PodPtr& pod : pods | std::views::values) {
    if (!pod->meta.deleted) quotas.Count(*pod);
  }
  std::vector<RefusedPod> refused;
  for (RefusedPod& it : newcomers) {
    if (it.why.empty()) {
      if (const Result<> within = quotas.Admit(*it.pod); !within) it.why = within.error().message;
    }
    if (it.why.empty()) {
      pods.emplace(it.pod->meta.Key(), it.pod);
    } else {
      refused.push_back(std::move(it));
    }
  }
  return refused;
}

// An answer of "it fits" must not rest on something that was passed over in silence.
void Applier::NoteIfLeftOut(codec::Value object, const std::string& ns) {
  const std::string_view api_version = object["apiVersion"].View();
  const std::string_view kind = object["kind"].View();
  const std::string subject = fmt::format("{} {}", kind, object["metadata"]["name"].View());
  if (kind == kAutoscalerKind) {
    const codec::Value target = object["spec"]["scaleTargetRef"];
    least_replicas_[fmt::format("{} {}/{}", target["kind"].View(), ns, target["name"].View())] =
        object["spec"]["minReplicas"].Integer(1);
    warnings.insert(subject + " counts with its minReplicas");
  } else if (kind == api::Advertisement::kKind.name || kind == api::ResourceOffer::kKind.name) {
    warnings.insert(subject + " adds no node here");
  } else if (IsForeignWorkload(api_version, kind, object)) {
    unjudged.insert(fmt::format("{} is left out: Berth doesn't know the pods of that kind in {}",
                                subject, api_version));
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

Result<> Applier::StoreClaim(const Json& object) {
  const codec::Value value = document_.Parse(codec::Dump(object)).value();
  api::ClaimTemplate wanted = codec::DecodeClaimTemplate(value);
  if (snapshot_.Find<api::PersistentVolumeClaim>(wanted.claim.meta.Key())) return {};
  return AddClaim(snapshot_, std::move(wanted.claim), wanted.wants_default_class);
}

void Applier::StoreClaimOfAPod(Json claim, std::string& refusal) {
  if (!refusal.empty()) return;
  Stamp(claim);
  if (const Result<> stored = StoreClaim(claim); !stored) {
    refusal = "for its volume, " + stored.error().message;
  }
}

std::string Applier::Admit(Json& pod, const Json& subject) {
  const std::string name = fmt::format("{} {}", subject["kind"].get<std::string>(),
                                       subject["metadata"]["name"].get<std::string>());
  const Admission admission = Admission::Of(pod, snapshot_);
  if (!admission.warning.empty()) warnings.insert(admission.warning);
  if (!admission.unknown.empty()) {
    unjudged.insert(fmt::format("the size of {} depends on {}; add that to the files", name,
                                admission.unknown));
  }
  if (codec::Decode<api::Pod>(document_.Parse(codec::Dump(pod)).value()).spec->requests.empty()) {
    warnings.insert(name + " requests no resources");
  }
  return admission.refusal;
}

// As kube-controller-manager does for each template that the pod names.
void Applier::MakeResourceClaims(Json& pod) {
  if (!pod["spec"].contains("resourceClaims")) return;
  const auto its = codec::Decode<api::Pod>(document_.Parse(codec::Dump(pod)).value());
  for (const api::PodClaim& it : its.spec->resource_claims) {
    const auto made_from =
        snapshot_.Find<api::ResourceClaimTemplate>(its.meta.ns + "/" + it.from_template);
    if (!made_from) continue;
    const std::string name = its.meta.name + "-" + it.name;
    snapshot_.Set(
        api::ResourceClaim{{.ns = its.meta.ns,
                            .name = name,
                            .uid = its.meta.uid + "/" + it.name,
                            .controller = api::OwnerReference{"Pod", its.meta.name, its.meta.uid}},
                           made_from->spec});
    pod["status"]["resourceClaimStatuses"].push_back(
        {{"name", it.name}, {"resourceClaimName", name}});
  }
}

void Applier::StorePod(Json pod, std::string refusal) {
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}, {"status", nullptr}});
  Stamp(pod);
  MakeResourceClaims(pod);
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
    StoreClaimOfAPod(std::move(claim), refusal);
  }
  new_pods_.push_back({meta["namespace"].get<std::string>() + "/" + meta["name"].get<std::string>(),
                       meta["uid"], std::move(refusal)});
  if (pods_by_workload_) NoteWorkloadOf(snapshot_.Find<api::Pod>(new_pods_.back().key)->meta);
  on_pod_made(new_pods_.size());
}

}  // namespace berth::cli
