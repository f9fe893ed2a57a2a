#include "controllers/virtual_kubelet/twin_spec.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offloading.h"
#include "api/codec/placement.h"
#include "api/offload_rules.h"
#include "api/peer_hold.h"
#include "api/reservation.h"
#include "base/text.h"
#include "controllers/virtual_kubelet/budget_mirror.h"

namespace berth::virtual_kubelet {
namespace {

using nlohmann::json;

// The spec travels whole, less what only has a meaning at home.
constexpr std::array kFieldsThatStay = {"affinity",       "ephemeralContainers",
                                        "nodeName",       "nodeSelector",
                                        "overhead",       "preemptionPolicy",
                                        "priority",       "priorityClassName",
                                        "readinessGates", "schedulerName",
                                        "serviceAccount", "serviceAccountName",
                                        "tolerations",    "topologySpreadConstraints"};

constexpr std::array kContainerLists = {"initContainers", "containers"};

// Of the metadata, only annotations that start so travel. A label could have a controller of the
// peer's adopt the twin, and an owner would have it collected.
constexpr std::array<std::string_view, 5> kTravellingAnnotations = {
    "container.apparmor.security.beta.kubernetes.io/", "kubectl.kubernetes.io/default-container",
    "kubernetes.io/egress-bandwidth", "kubernetes.io/ingress-bandwidth", "mockPod.netflix.com/"};

// Calls `visit` with the field, or with each of its items, if the object has it.
void Visit(json& object, const char* field, const auto& visit) {
  const auto found = object.find(field);
  if (found == object.end()) return;
  if (!found->is_array()) return visit(*found);
  for (json& item : *found) visit(item);
}

void DropApiAccess(json& object, const char* list) {
  if (!object.contains(list)) return;
  std::erase_if(object[list].get_ref<json::array_t&>(),
                [](const json& item) { return codec::IsApiAccessVolume(item.value("name", "")); });
}

// As a kubelet writes them to a file.
std::string DownwardLines(const api::StringMap& entries) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : entries) lines.push_back(key + "=" + codec::Dump(json(value)));
  return Join(lines, "\n");
}

// As a kubelet shortens a long name.
std::string HostnameOf(const std::string& pod_name) {
  return pod_name.substr(0, pod_name.find_last_not_of("-.", 62) + 1);
}

// Points a spec's references at copies, and at annotations that describe the home pod.
class Rewriter {
 public:
  Rewriter(const HomePod& pod, const json& spec)
      : home_(pod.meta),
        fields_{{"metadata.name", home_.name},
                {"metadata.namespace", home_.ns},
                {"metadata.uid", home_.uid},
                {"metadata.labels", DownwardLines(home_.labels)},
                {"metadata.annotations", DownwardLines(home_.annotations)},
                {"spec.nodeName", spec.value("nodeName", "")},
                {"spec.serviceAccountName", spec.value("serviceAccountName", "")}} {}

  void Rewrite(json& spec) {
    DropApiAccess(spec, "volumes");
    Visit(spec, "volumes", [&](json& volume) { RewriteVolume(volume); });
    for (const char* list : kContainerLists) {
      Visit(spec, list, [&](json& container) { RewriteContainer(container); });
    }
    Visit(spec, "ephemeralContainers", [&](json& container) { RewriteContainer(container); });
    Visit(spec, "imagePullSecrets", [&](json& it) { Redirect(it, api::kSecretKind, true); });
  }

  std::vector<Source> sources;
  api::StringMap annotations;

 private:
  void RewriteVolume(json& volume) {
    RedirectBoth(volume, "configMap", "secret");
    Visit(volume, "downwardAPI",
          [&](json& files) { Visit(files, "items", [&](json& file) { DescribeHome(file); }); });
    Visit(volume, "projected",
          [&](json& whole) { Visit(whole, "sources", [&](json& part) { RewriteVolume(part); }); });
  }

  void RewriteContainer(json& container) {
    DropApiAccess(container, "volumeMounts");
    Visit(container, "envFrom", [&](json& it) { RedirectBoth(it, "configMapRef", "secretRef"); });
    Visit(container, "env", [&](json& variable) {
      Visit(variable, "valueFrom", [&](json& from) {
        RedirectBoth(from, "configMapKeyRef", "secretKeyRef");
        DescribeHome(from);
      });
    });
  }

  void RedirectBoth(json& holder, const char* config_map, const char* secret) {
    Visit(holder, config_map, [&](json& it) { Redirect(it, api::kConfigMapKind); });
    Visit(holder, secret, [&](json& it) { Redirect(it, api::kSecretKind); });
  }

  void Redirect(json& reference, const api::Kind& kind, bool optional = false) {
    const char* field = reference.contains("secretName") ? "secretName" : "name";
    const std::string name = reference.value(field, "");
    if (name.empty()) return;
    optional = reference.value("optional", optional);
    auto source = std::ranges::find_if(
        sources, [&](const Source& it) { return it.kind == &kind && it.name == name; });
    if (source == sources.end()) {
      source = sources.insert(source, {&kind, name, TwinName(home_) + "-" + api::Digest(name), true,
                                       std::set<std::string>()});
    }
    source->optional = source->optional && optional;
    reference[field] = source->copy_name;

    std::set<std::string> keys;
    const auto note_key = [&](json& holder) {
      Visit(holder, "key", [&](json& key) { keys.insert(key.get<std::string>()); });
    };
    note_key(reference);
    Visit(reference, "items", note_key);
    if (keys.empty()) source->keys.reset();
    if (source->keys) source->keys->merge(keys);
  }

  void DescribeHome(json& holder) {
    Visit(holder, "fieldRef", [&](json& reference) {
      const std::string path = reference.value("fieldPath", "");
      const std::optional<std::string_view> value = HomeField(path);
      if (!value) return;
      const std::string key = "home.berth.dev/" + api::Digest(path);
      annotations[key] = *value;
      reference["fieldPath"] = fmt::format("metadata.annotations['{}']", key);
    });
  }

  // Nothing for an address, which must be the twin's own.
  std::optional<std::string_view> HomeField(std::string_view path) const {
    if (const std::string* value = api::Find(fields_, path)) return *value;
    const std::vector<std::string_view> parts = Split(path, '\'');
    if (parts.size() != 3) return std::nullopt;
    return api::Get(parts[0] == "metadata.labels[" ? home_.labels : home_.annotations, parts[1]);
  }

  const api::ObjectMeta& home_;
  api::StringMap fields_;
};

json EncodeTwinAffinity(const api::NodeAffinity& affinity) {
  json encoded = {
      {"requiredDuringSchedulingIgnoredDuringExecution", codec::Encode(*affinity.required)}};
  for (const auto& [weight, term] : affinity.preferred) {
    encoded["preferredDuringSchedulingIgnoredDuringExecution"].push_back(
        {{"weight", weight},
         {"preference", codec::Encode(api::NodeSelector{term})["nodeSelectorTerms"][0]}});
  }
  return encoded;
}

void Place(json& spec, const api::Placement& placement) {
  spec["schedulingGates"] = json::array({{{"name", kTwinGate}}});
  spec["nodeSelector"] = placement.node_selector;
  spec["affinity"]["nodeAffinity"] = EncodeTwinAffinity(placement.node_affinity);
  for (const api::Toleration& it : placement.tolerations) {
    spec["tolerations"].push_back({{"key", it.key}, {"operator", "Exists"}});
  }
}

// `kubectl drain` stops at a pod that has no controller. The namespace outlives every twin.
json OwnersIn(const api::TwinPlacement& placement) {
  const json owner = {{"apiVersion", "v1"},
                      {"kind", "Namespace"},
                      {"name", placement.ns},
                      {"uid", placement.ns_uid},
                      {"controller", true}};
  return json::array({owner});
}

std::string ImageKeyOf(const json& container) {
  return "image.berth.dev/" + container.value("name", "");
}

json ChangeableParts(json& spec, const api::StringMap& annotations) {
  json patch = {{"metadata", {{"annotations", annotations}}}};
  for (const char* list : kContainerLists) {
    Visit(spec, list, [&](json& container) {
      patch["spec"][list].push_back({{"name", container["name"]}, {"image", container["image"]}});
    });
  }
  Visit(spec, "activeDeadlineSeconds",
        [&](json& seconds) { patch["spec"]["activeDeadlineSeconds"] = seconds; });
  return patch;
}

}  // namespace

api::Placement PlacementOfTwins(const api::Placement& home, const api::TwinPlacement& offered,
                                const api::ObjectMeta& virtual_node) {
  api::Placement there =
      api::PlacementAtPeer(home, virtual_node, offered.node_selector).value_or(api::Placement());
  for (const auto& [key, value] : offered.node_selector) there.node_selector[key] = value;
  there.node_selector.merge(
      api::PlatformLeftOpenBy(home, api::OfferTerms::Of(virtual_node).platform));
  there.Require(api::Requirement{std::string(api::kNodeTypeLabel),
                                 api::Requirement::Operator::kNotIn,
                                 {std::string(api::kVirtualNodeType)}});
  for (const std::string& key : offered.tolerated_taints) there.tolerations.push_back({key});
  return there;
}

TwinSpec TwinSpecOf(const HomePod& pod, const api::TwinPlacement& placement,
                    const std::string& origin, const api::ObjectMeta& virtual_node) {
  json spec = json::parse(pod.spec);
  Rewriter rewriter(pod, spec);
  rewriter.Rewrite(spec);
  api::StringMap debug_containers;
  Visit(spec, "ephemeralContainers",
        [&](json& it) { debug_containers[it.value("name", "")] = codec::Dump(it); });
  for (const char* field : kFieldsThatStay) spec.erase(field);
  spec["automountServiceAccountToken"] = false;
  spec["enableServiceLinks"] = false;
  const std::string hostname = HostnameOf(pod.meta.name);
  if (!api::CheckDnsLabel(hostname)) spec.emplace("hostname", hostname);
  Place(spec, PlacementOfTwins(pod.placement, placement, virtual_node));
  const std::string hold = pod.hold_uid();
  if (placement.reserved || !hold.empty()) spec["schedulerName"] = "berth";
  // The provider's pods would preempt a lower one out of the very room that was kept from them.
  if (!placement.priority_class.empty() && hold.empty())
    spec["priorityClassName"] = placement.priority_class;

  api::StringMap& annotations = rewriter.annotations;
  for (const auto& entry : pod.meta.annotations) {
    const auto matches = [&](std::string_view start) { return entry.first.starts_with(start); };
    if (std::ranges::any_of(kTravellingAnnotations, matches)) annotations.insert(entry);
  }
  annotations[std::string(kHomeKey)] = pod.meta.Key();
  json update = ChangeableParts(spec, annotations);
  const std::string revision = api::Digest(codec::Dump(update));
  update["metadata"]["annotations"][kRevisionKey] = revision;
  // Outside the revision, which must not change for twins that were made without these.
  for (const char* list : kContainerLists) {
    Visit(spec, list, [&](json& container) {
      update["metadata"]["annotations"][ImageKeyOf(container)] = container["image"];
    });
  }

  json metadata = update["metadata"];
  metadata["name"] = TwinName(pod.meta);
  metadata["labels"] = {{api::kTwinLabel, "true"},
                        {api::kOriginLabel, origin},
                        {api::kHomeNamespaceLabel, pod.meta.ns}};
  if (!hold.empty()) metadata["labels"][api::kPeerHoldLabel] = hold;
  if (!placement.ns.empty()) metadata["ownerReferences"] = OwnersIn(placement);
  if (placement.reserved) metadata["annotations"][api::kClaimPolicyKey] = "Require";
  return {.pod = codec::Dump(
              {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}}),
          .update = codec::Dump(update),
          .revision = revision,
          .sources = std::move(rewriter.sources),
          .debug_containers = std::move(debug_containers)};
}

std::optional<std::string> UpkeepFor(const Twin& twin, std::string_view budget,
                                     const api::TwinPlacement& placement) {
  json metadata;
  if (api::Get(twin.meta.labels, kBudgetLabel) != budget)
    metadata["labels"][kBudgetLabel] = budget.empty() ? json() : json(budget);
  if (!twin.meta.controller && !placement.ns.empty())
    metadata["ownerReferences"] = OwnersIn(placement);
  if (metadata.is_null()) return std::nullopt;
  metadata["uid"] = twin.meta.uid;
  return codec::Dump({{"metadata", metadata}});
}

std::string DebugPatchFor(const TwinSpec& twin_spec, const std::vector<std::string>& names) {
  json patch;
  for (const std::string& name : names)
    patch["spec"]["ephemeralContainers"].push_back(
        json::parse(twin_spec.debug_containers.at(name)));
  return codec::Dump(patch);
}

std::string UpdateFor(const TwinSpec& twin_spec, const Twin& twin) {
  json update = json::parse(twin_spec.update);
  const auto was_given = [&](const json& container) {
    return container["image"] == api::Get(twin.meta.annotations, ImageKeyOf(container));
  };
  update["metadata"]["resourceVersion"] = twin.meta.resource_version;
  json& spec = update["spec"];
  for (const char* list : kContainerLists) {
    if (!spec.contains(list)) continue;
    std::erase_if(spec[list].get_ref<json::array_t&>(), was_given);
    if (spec[list].empty()) spec.erase(list);
  }
  return codec::Dump(update);
}

Result<std::string> EncodeCopy(const Source& source, std::string_view original,
                               const api::ObjectMeta& twin) {
  json object = json::parse(original, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) return Fail("it cannot be read");
  const std::string type = object.value("type", "");
  if (type == "kubernetes.io/service-account-token") {
    return Fail("it is a service account's token, and those never leave");
  }
  const json owner = {
      {"apiVersion", "v1"}, {"kind", "Pod"}, {"name", twin.name}, {"uid", twin.uid}};
  json copy = {{"apiVersion", "v1"},
               {"kind", source.kind->name},
               {"metadata",
                {{"name", source.copy_name},
                 {"labels", {{api::kOriginLabel, api::Get(twin.labels, api::kOriginLabel)}}},
                 {"ownerReferences", json::array({owner})}}}};
  for (const char* field : {"data", "binaryData"}) {
    Visit(object, field, [&](json& content) {
      for (const auto& [key, value] : content.items()) {
        if (!source.keys || source.keys->contains(key)) copy[field][key] = value;
      }
    });
  }
  // A kubelet pulls images only with these types. Any other could mean something to the peer.
  if (type.starts_with("kubernetes.io/docker")) copy["type"] = type;
  return codec::Dump(copy);
}

}  // namespace berth::virtual_kubelet
