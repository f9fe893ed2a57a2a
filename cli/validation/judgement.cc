#include "cli/validation/judgement.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "api/codec/custom_kinds.h"
#include "api/codec/extent.h"
#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "base/text.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

// Each of these versions with all of its kinds. The first that has a kind is the one to suggest.
constexpr auto kBuiltInKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"v1",
     "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume "
     "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service "
     "ServiceAccount"},
    {"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"},
    {"autoscaling/v2", "HorizontalPodAutoscaler"},
    {"autoscaling/v1", "HorizontalPodAutoscaler"},
    {"batch/v1", "CronJob Job"},
    {"networking.k8s.io/v1", "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR"},
    {"node.k8s.io/v1", "RuntimeClass"},
    {"policy/v1", "Eviction PodDisruptionBudget"},
    {"scheduling.k8s.io/v1", "PriorityClass"},
    {"storage.k8s.io/v1",
     "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass"},
});

std::vector<api::Kind> ListServedKinds() {
  std::vector<api::Kind> kinds;
  for (const auto& [api_version, names] : kBuiltInKinds) {
    for (const std::string_view name : Split(names, ' ')) kinds.push_back({api_version, name});
  }
  for (const api::Kind& kind : codec::CustomKinds()) kinds.push_back(kind);
  return kinds;
}

std::string_view ApiGroup(std::string_view api_version) {
  return api_version.substr(0, api_version.find('/'));
}

// A group is in lower case and comes with a version, and only a built-in one has no dot.
bool MayBeOfAnotherProject(std::string_view api_version) {
  const std::string_view group = ApiGroup(api_version);
  const auto is_in_it = [&](const api::Kind& ours) { return ApiGroup(ours.api_version) == group; };
  return std::ranges::none_of(codec::CustomKinds(), is_in_it) && group != api_version &&
         group.find('.') != std::string_view::npos && !api::CheckDnsSubdomain(group);
}

// Kubernetes' newer kinds start in alpha and beta versions of its groups, which may be switched on.
bool MayBeInPreview(std::string_view api_version, std::string_view kind) {
  if (api_version.starts_with("storage.k8s.io/") && kind == "VolumeAttributesClass") return true;
  return api_version.starts_with("networking.k8s.io/") &&
         (kind == "IPAddress" || kind == "ServiceCIDR");
}

// Records an apiVersion and kind that no cluster serves, with the likeliest correction. It knows
// Berth's groups, the built-in ones that bear on scheduling, and that a CRD's group has a dot.
void CheckKindIsServed(codec::Value object) {
  static const std::vector<api::Kind> kServed = ListServedKinds();
  const std::string_view api_version = object["apiVersion"].View();
  const std::string_view kind = object["kind"].View();
  std::vector<std::string_view> siblings;
  for (const api::Kind& served : kServed) {
    if (served.api_version == api_version) siblings.push_back(served.name);
  }
  if (std::ranges::count(siblings, kind) > 0 || MayBeInPreview(api_version, kind)) return;

  const auto namesake = std::ranges::find(kServed, kind, &api::Kind::name);
  const bool is_known = namesake != kServed.end();
  const bool is_in_its_group = is_known && ApiGroup(namesake->api_version) == ApiGroup(api_version);
  if (siblings.empty() && !is_in_its_group && MayBeOfAnotherProject(api_version)) return;

  if (is_known) {
    object["apiVersion"].Invalid(fmt::format("must be {}", namesake->api_version));
  } else if (siblings.empty()) {
    object["apiVersion"].Invalid("no cluster serves that group and version");
  } else {
    object["kind"].Reject(
        fmt::format("Unsupported value: {}: {}", Quote(kind), Suggest(kind, siblings)));
  }
}

void CheckNames(codec::Value name, codec::Value generate_name) {
  const std::string prefix = generate_name.String();
  if (!name.View().empty() || prefix.empty()) name.Required().Name(api::CheckDnsSubdomain);
  if (prefix.empty()) return;

  // The API server lets a letter stand in for a last dash and the character before it.
  const bool has_dash = prefix.size() > 1 && prefix.ends_with('-');
  auto rule = api::CheckDnsSubdomain(has_dash ? prefix.substr(0, prefix.size() - 2) + "a" : prefix);
  if (!rule && name.View().empty()) rule = api::CheckDnsSubdomain(prefix.substr(0, 58) + "a");
  if (rule) generate_name.Invalid(*rule);
}

void CheckAnnotations(codec::Value annotations) {
  size_t bytes = 0;
  for (const auto& [key, value] : annotations.Fields()) {
    bytes += key.size() + value.View().size();
    std::string lowered(key);
    for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (const auto rule = api::CheckQualifiedName(lowered)) {
      value.Reject(fmt::format("Invalid key: {}", *rule));
    }
  }
  if (bytes > 256 << 10) annotations.Reject("Too long: at most 256 KiB in all");
}

void CheckOwnerReferences(codec::Value references) {
  std::set<std::string> controllers;  // The API server drops an exact repeat.
  for (const codec::Value owner : references.Items()) {
    owner.AllowOnly({"apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"});
    for (const char* field : {"apiVersion", "kind", "name", "uid"}) {
      if (owner[field].View().empty()) owner[field].Reject("Required value");
    }
    const std::string_view version = owner["apiVersion"].View();
    if (version.ends_with('/') || std::ranges::count(version, '/') > 1) {
      owner["apiVersion"].Invalid("must be a version such as v1 or apps/v1");
    }
    if (version == "v1" && owner["kind"].View() == "Event") owner["kind"].Invalid("cannot own");
    owner["blockOwnerDeletion"].Bool();
    if (!owner["controller"].Bool()) continue;
    controllers.insert(owner.Json());
    if (controllers.size() > 1) {
      owner["controller"].Invalid("only one owner may be the controller");
    }
  }
}

void CheckFinalizers(codec::Value finalizers) {
  const std::vector<std::string> names =
      finalizers.Map([](codec::Value it) { return it.Required().Name(api::CheckQualifiedName); });
  if (std::ranges::count(names, "orphan") > 0 &&
      std::ranges::count(names, "foregroundDeletion") > 0) {
    finalizers.Invalid("must not have both orphan and foregroundDeletion");
  }
}

// Records what the API server refuses in the metadata of a custom kind's object.
void CheckMetadata(codec::Value metadata, bool namespaced) {
  metadata.AllowOnly({"name", "generateName", "namespace", "labels", "annotations", "finalizers",
                      "ownerReferences", "uid", "resourceVersion", "generation",
                      "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
                      "managedFields", "selfLink"});
  codec::DecodeMeta(metadata);
  metadata["deletionGracePeriodSeconds"].Integer();
  metadata["managedFields"].Items();
  metadata["selfLink"].View();

  CheckNames(metadata["name"], metadata["generateName"]);
  const codec::Value ns = metadata["namespace"];
  if (namespaced && !ns.View().empty()) ns.Name(api::CheckDnsLabel);
  codec::DecodeLabels(metadata["labels"]);
  CheckAnnotations(metadata["annotations"]);
  CheckOwnerReferences(metadata["ownerReferences"]);
  CheckFinalizers(metadata["finalizers"]);
}

}  // namespace

Judgement JudgeManifest(std::string_view manifest) {
  codec::Document document(codec::Document::Mode::kStrict);
  const codec::Value object = document.Parse(manifest).value();
  if (!object.IsObject()) {
    return {.errors = {{"", "not a Kubernetes object: expected a map with apiVersion and kind"}}};
  }
  object["kind"].Required().View();
  object["apiVersion"].Required().View();
  if (document.errors().empty()) CheckKindIsServed(object);
  if (!document.errors().empty()) return {.errors = document.errors()};

  const codec::CustomKind* kind = codec::FindCustomKind(object);
  if (const Result<> extent = kind ? codec::CheckExtent(object) : Result<>(); !extent) {
    return {.errors = {{"", "it is too large: " + extent.error().message}}};
  }
  const bool checked = webhooks::Validate(object);
  if (kind != nullptr) CheckMetadata(object["metadata"], kind->namespaced);
  Judgement judgement{checked, document.errors(), document.warnings()};
  // The API server drops the status of a new object, once it has looked for unknown fields.
  std::erase_if(judgement.errors, [](const api::FieldError& it) {
    return it.path.starts_with("status") && !it.detail.starts_with("Unknown field");
  });
  return judgement;
}

}  // namespace berth::cli
