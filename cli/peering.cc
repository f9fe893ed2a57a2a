#include "cli/peering.h"

#include <cctype>
#include <set>

#include <nlohmann/json.hpp>

#include "api/capacity_share.h"
#include "api/codec/meta.h"
#include "api/offloading.h"
#include "api/workload.h"
#include "base/text.h"
#include "kube/http/base64.h"

namespace berth::cli {
namespace {

using Json = nlohmann::json;

// Two ids must fit in a namespace's name.
constexpr size_t kLongestPeerId = 26;

Result<std::string> IdOf(const PeerOptions::Side& side, std::string_view role) {
  std::string id = side.id;
  if (id.empty()) {
    // A cloud's context ends in the cluster's name, as "arn:aws:eks:…:cluster/shop" does.
    for (const unsigned char c : side.context.substr(side.context.find_last_of("/_@") + 1)) {
      id += std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '-';
    }
  }
  if (id.size() > kLongestPeerId || api::CheckDnsLabel(id)) {
    return Fail("the {0}'s id {1} must be a DNS label of at most {2} characters: set --{0}-id",
                role, Quote(id), kLongestPeerId);
  }
  return id;
}

Json Identified(const PeeringNames& names) {
  Json object;
  object["metadata"]["annotations"][kPeeringKey] = names.identity;
  return object;
}

bool NamesAnAmount(const PeerOptions& options) {
  return options.percentage || !options.resources.empty() || !options.reservation.empty();
}

std::vector<std::string> EntriesOf(const api::ResourceList& list) {
  std::vector<std::string> entries;
  for (const auto& [name, quantity] : list) entries.push_back(name + "=" + quantity.ToString());
  return entries;
}

}  // namespace

Result<PeeringNames> PeeringNames::Of(const PeerOptions& options) {
  Result<std::string> consumer = IdOf(options.consumer, "consumer");
  if (!consumer) return Fail(consumer.error());
  return IdOf(options.provider, "provider").map([&](std::string provider) {
    return PeeringNames{std::move(*consumer), std::move(provider)};
  });
}

bool NamesAnyTerm(const PeerOptions& options) {
  return NamesAnAmount(options) || !options.node_selector.empty() || !options.prices.empty() ||
         !options.pod_security.empty() || !options.tolerated_taints.empty() ||
         !options.priority_class.empty() || options.exec || options.holds || options.max_objects;
}

PeerOptions WithPresentTerms(PeerOptions options, const PresentTerms& present) {
  const api::CapacityShare::Spec& share = present.share;
  if (!NamesAnAmount(options)) {
    if (share.percentage) options.percentage = static_cast<int>(*share.percentage);
    options.resources = EntriesOf(share.resources);
    options.reservation = share.reservation;
  }
  if (options.prices.empty()) options.prices = EntriesOf(share.prices);
  if (options.node_selector.empty()) {
    for (const auto& [key, value] : share.node_selector) {
      options.node_selector.push_back(key + "=" + value);
    }
  }
  if (options.tolerated_taints.empty()) options.tolerated_taints = share.tolerated_taints;
  if (options.priority_class == "none") {
    options.priority_class.clear();
  } else if (options.priority_class.empty()) {
    options.priority_class = share.priority_class;
  }
  if (!options.max_objects) options.max_objects = present.max_objects;
  if (!options.exec) options.exec = !present.withholds_exec;
  if (!options.holds) options.holds = !present.withholds_holds;
  for (std::vector<std::string>* list :
       {&options.prices, &options.node_selector, &options.tolerated_taints}) {
    if (list->size() == 1 && list->front() == "none") list->clear();
  }
  if (options.pod_security.empty()) {
    options.pod_security = present.pod_security.empty() ? "baseline" : present.pod_security;
  }
  return options;
}

Result<PeeringObject> ShareObject(const PeeringNames& names, const PeerOptions& options) {
  Json spec = {{"clusterId", names.provider},
               {"kubeConfigRef", {{"name", names.Share()}}},
               {"namespace", names.TwinNamespace()}};
  if (options.percentage) spec["percentage"] = *options.percentage;
  if (!options.reservation.empty()) spec["reservation"] = options.reservation;
  if (!options.priority_class.empty()) spec["priorityClassName"] = options.priority_class;
  for (const std::string& key : options.tolerated_taints) {
    if (const auto problem = api::CheckQualifiedName(key))
      return Fail("--tolerate: {}: {}", Quote(key), *problem);
  }
  if (!options.tolerated_taints.empty())
    spec["toleratedTaints"] =
        std::set(options.tolerated_taints.begin(), options.tolerated_taints.end());
  // Only --holds=false writes false, which is how a later run knows of it.
  if (AllowsHolds(options) || options.holds == false) spec["allowHolds"] = AllowsHolds(options);
  for (const auto& [field, entries] :
       {std::pair("resources", &options.resources), {"prices", &options.prices}}) {
    const Result<api::ResourceList> list = api::ParseResourceList(Join(*entries, ","));
    if (!list) return Fail("--{}: {}", field, list.error().message);
    if (!list->empty()) spec[field] = codec::Encode(*list);
  }
  for (const std::string& label : options.node_selector) {
    const std::vector<std::string_view> parts = Split(label, '=');
    if (parts.size() != 2) return Fail("--node-selector: {} must be KEY=VALUE", Quote(label));
    spec["nodeSelector"][parts[0]] = parts[1];
  }
  return Labelled(api::CapacityShare::kKind, "", names.Share(), {{"spec", spec}});
}

bool AllowsHolds(const PeerOptions& options) {
  return options.holds.value_or(true) && options.reservation.empty();
}

PeeringObject TwinNamespace(const PeeringNames& names, const PeerOptions& options) {
  Json ns = Identified(names);
  ns["metadata"]["labels"][kPodSecurityLabel] = options.pod_security;
  ns["metadata"]["annotations"][kExecKey] = options.exec.value_or(true) ? "true" : "false";
  ns["metadata"]["annotations"][kMaxObjectsKey] = std::to_string(options.max_objects.value_or(0));
  return Labelled(api::Namespace::kKind, "", names.TwinNamespace(), ns);
}

PeeringObject AccessNamespace(const PeeringNames& names) {
  Json ns = Identified(names);
  ns["metadata"]["labels"]["berth.dev/share"] = names.Share();
  return Labelled(api::Namespace::kKind, "", names.AccessNamespace(), ns);
}

PeeringObject OfferNamespace(const PeeringNames& names) {
  Json ns = Identified(names);
  ns["metadata"]["labels"][api::kPeerLabel] = "true";
  return Labelled(api::Namespace::kKind, "", names.OfferNamespace(), ns);
}

// The provider's Berth then lets the twins of each home namespace meet. The consumer gets no right
// to policies, with which it could undo those that the provider's admin adds.
PeeringObjects TwinIsolation(const PeeringNames& names) {
  const std::string ns = names.TwinNamespace();
  PeeringObjects objects =
      Grant(ns, api::kIsolationPolicy, {names.providers_berth, "berth"},
            Rule("networking.k8s.io", {"networkpolicies"}, {"create", "delete"}));
  Json closed;
  closed["spec"] = {{"podSelector", Json::object()}, {"policyTypes", Json::array({"Ingress"})}};
  objects.push_back(Labelled(api::NetworkPolicy::kKind, ns, api::kIsolationPolicy, closed));
  return objects;
}

PeeringObject ConsumersRole(const PeeringNames& names, const PeerOptions& options) {
  const std::vector<std::string> manage = {"get", "list", "watch", "create", "patch", "delete"};
  Json rules = Json::array({Rule("", {"pods"}, manage), Rule("", {"pods/log"}, {"get"}),
                            Rule("", {"configmaps", "secrets"}, {"create", "patch", "delete"}),
                            Rule("", {"events"}, {"list", "watch"}),
                            Rule("metrics.k8s.io", {"pods"}, {"list"}),
                            Rule("policy", {"poddisruptionbudgets"}, manage)});
  if (options.exec.value_or(true)) {
    rules.push_back(Rule("", {"pods/exec", "pods/attach", "pods/portforward"}, {"get", "create"}));
    rules.push_back(Rule("", {"pods/ephemeralcontainers"}, {"patch"}));
  }
  if (AllowsHolds(options)) rules.push_back(Rule("berth.dev", {"reservations"}, manage));
  return Labelled(kRoleKind, names.TwinNamespace(), kPeerRole, {{"rules", rules}});
}

PeeringObject ProvidersRole(const PeeringNames& names) {
  // Server-side apply creates by name, so even that right can be for the one offer alone.
  const Json rule = Rule("sharing.liqo.io", {"resourceoffers"},
                         {"get", "create", "patch", "delete"}, {names.provider});
  return Labelled(kRoleKind, names.OfferNamespace(), kPeerRole, {{"rules", Json::array({rule})}});
}

PeeringObjects KubeconfigSecret(const std::string& ns, const std::string& name,
                                const std::string& kubeconfig, const std::string& berth_namespace) {
  PeeringObjects objects = Grant(ns, StoringRole(name), {berth_namespace, "berth"},
                                 Rule("", {"secrets"}, {"patch"}, {name}));
  Json secret;
  secret["data"]["kubeconfig"] = kube::EncodeBase64(kubeconfig);
  objects.push_back(Labelled(api::kSecretKind, ns, name, secret));
  return objects;
}

std::string DrainNowPatch() {
  Json patch;
  patch["metadata"]["annotations"][api::kDrainKey] = "now";
  return codec::Dump(patch);
}

}  // namespace berth::cli
