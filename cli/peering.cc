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

constexpr api::Kind kAccountKind{"v1", "ServiceAccount", "serviceaccounts"};
constexpr api::Kind kRoleKind{"rbac.authorization.k8s.io/v1", "Role", "roles"};
constexpr api::Kind kRoleBindingKind{"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings"};
constexpr api::Kind kQuotaKind{"v1", "ResourceQuota", "resourcequotas"};
constexpr api::Kind kLimitRangeKind{"v1", "LimitRange", "limitranges"};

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

// The label is how `berth uninstall` finds it.
PeeringObject Labelled(const api::Kind& kind, const std::string& ns, const std::string& name,
                       Json object = Json::object()) {
  object["apiVersion"] = kind.api_version;
  object["kind"] = kind.name;
  object["metadata"]["name"] = name;
  object["metadata"]["labels"]["app.kubernetes.io/name"] = "berth";
  object["metadata"]["labels"]["berth.dev/install"] = "peer";
  return {{kind, ns, name}, codec::Dump(object)};
}

Json Identified(const PeeringNames& names) {
  Json object;
  object["metadata"]["annotations"][kPeeringKey] = names.identity;
  return object;
}

// Lets one account do what `rules` say in `ns`.
void AddGrant(PeeringObjects& objects, const std::string& ns, const std::string& name,
              const Json& account, const Json& rules) {
  const Json role = {{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "Role"}, {"name", name}};
  objects.push_back(Labelled(kRoleKind, ns, name, {{"rules", rules}}));
  objects.push_back(Labelled(kRoleBindingKind, ns, name,
                             {{"roleRef", role}, {"subjects", Json::array({account})}}));
}

Json AccountNamed(const std::string& ns, const std::string& name) {
  return {{"kind", "ServiceAccount"}, {"name", name}, {"namespace", ns}};
}

void AddAccount(PeeringObjects& objects, const std::string& ns, const Json& rules) {
  objects.push_back(Labelled(kAccountKind, ns, kPeerAccount));
  AddGrant(objects, ns, kPeerAccount, AccountNamed(ns, kPeerAccount), rules);
}

Json Rule(const char* group, const std::vector<std::string>& resources,
          const std::vector<std::string>& verbs) {
  return {{"apiGroups", Json::array({group})}, {"resources", resources}, {"verbs", verbs}};
}

// The provider's Berth then lets the twins of each home namespace meet. The consumer gets no right
// to policies, with which it could undo those that the provider's admin adds.
void AddIsolation(PeeringObjects& objects, const std::string& ns,
                  const std::string& berth_namespace) {
  AddGrant(objects, ns, api::kIsolationPolicy, AccountNamed(berth_namespace, "berth"),
           Json::array({Rule("networking.k8s.io", {"networkpolicies"}, {"create", "delete"})}));
  Json closed;
  closed["spec"] = {{"podSelector", Json::object()}, {"policyTypes", Json::array({"Ingress"})}};
  objects.push_back(Labelled(api::NetworkPolicy::kKind, ns, api::kIsolationPolicy, closed));
}

// A Reservation on offer is held already.
bool AllowsHolds(const PeerOptions& options) {
  return options.holds.value_or(true) && options.reservation.empty();
}

Json ConsumersRights(const PeerOptions& options) {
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
  return rules;
}

bool NamesAnAmount(const PeerOptions& options) {
  return options.percentage || !options.resources.empty() || !options.reservation.empty();
}

std::vector<std::string> EntriesOf(const api::ResourceList& list) {
  std::vector<std::string> entries;
  for (const auto& [name, quantity] : list) entries.push_back(name + "=" + quantity.ToString());
  return entries;
}

// A ceiling that holds whatever the consumer does. The offer itself is usually smaller.
Json QuotaOf(const PeerOptions& options, const api::Resources& allocatable) {
  const api::Resources fixed(
      api::ParseResourceList(Join(options.resources, ",")).value_or(api::ResourceList()));
  const int64_t percentage =
      options.reservation.empty()
          ? options.percentage.value_or(fixed.empty() ? api::CapacityShare::kDefaultPercentage : 0)
          : 100;
  const api::Resources most = Max(allocatable, fixed);
  Json hard = Json::object();
  for (const auto& [name, total] : most) {
    const int64_t amount = fixed[name] != 0 ? fixed[name] : total * percentage / 100;
    const auto quantity =
        name == api::kCpu ? api::Quantity::FromMillis(amount) : api::Quantity::FromUnits(amount);
    if (name == api::kPods && amount != 0) hard[name] = quantity.ToString();
    if (name != api::kPods && !name.starts_with("attachable-volumes-")) {
      hard["requests." + name] = quantity.ToString();
    }
  }
  return hard;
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
         !options.priority_class.empty() || options.exec || options.holds;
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

PeeringObjects ProviderObjects(const PeeringNames& names, const PeerOptions& options,
                               const api::Resources& allocatable,
                               const std::string& default_class) {
  const std::string ns = names.TwinNamespace();
  Json security = Identified(names);
  security["metadata"]["labels"][kPodSecurityLabel] = options.pod_security;
  security["metadata"]["annotations"][kExecKey] = options.exec.value_or(true) ? "true" : "false";
  Json quota;
  quota["spec"]["hard"] = QuotaOf(options, allocatable);
  // A quota refuses a container that states no request. This states none for it.
  Json defaults;
  defaults["spec"]["limits"][0] = {{"type", "Container"},
                                   {"defaultRequest", {{"cpu", "0"}, {"memory", "0"}}}};
  Json no_priority;
  no_priority["spec"]["hard"]["pods"] = "0";
  Json& scopes = no_priority["spec"]["scopeSelector"]["matchExpressions"];
  scopes[0] = {{"scopeName", "PriorityClass"}, {"operator", "Exists"}};
  std::set<std::string> allowed = {default_class, options.priority_class};
  allowed.erase("");
  if (!allowed.empty()) {
    scopes[1] = {{"scopeName", "PriorityClass"}, {"operator", "NotIn"}, {"values", allowed}};
  }

  // The limits come before the account that they bind.
  PeeringObjects objects = {Labelled(api::Namespace::kKind, "", ns, security),
                            Labelled(kLimitRangeKind, ns, "berth-share", defaults),
                            Labelled(kQuotaKind, ns, "berth-share", quota),
                            Labelled(kQuotaKind, ns, "berth-priority", no_priority)};
  AddIsolation(objects, ns, names.berth_namespace);
  AddAccount(objects, ns, ConsumersRights(options));
  return objects;
}

PeeringObjects ConsumerObjects(const PeeringNames& names) {
  // Server-side apply creates by name, so even that right can be for the one offer alone.
  Json rule = Rule("sharing.liqo.io", {"resourceoffers"}, {"get", "create", "patch", "delete"});
  rule["resourceNames"] = Json::array({names.provider});
  Json trusted = Identified(names);
  trusted["metadata"]["labels"][api::kPeerLabel] = "true";
  PeeringObjects objects = {Labelled(api::Namespace::kKind, "", names.OfferNamespace(), trusted)};
  AddAccount(objects, names.OfferNamespace(), Json::array({rule}));
  return objects;
}

std::string NewTokenSecret() {
  return codec::Dump({{"metadata",
                       {{"generateName", fmt::format("{}-token-", kPeerAccount)},
                        {"labels", {{"berth.dev/peer-token", "true"}}},
                        {"annotations", {{"kubernetes.io/service-account.name", kPeerAccount}}}}},
                      {"type", "kubernetes.io/service-account-token"}});
}

PeeringObject KubeconfigSecret(const std::string& ns, const std::string& name,
                               const kube::ClientConfig& config) {
  Json cluster = {{"server", config.endpoint.url.ToString()},
                  {"certificate-authority-data", kube::EncodeBase64(config.endpoint.authorities)}};
  if (!config.endpoint.server_name.empty())
    cluster["tls-server-name"] = config.endpoint.server_name;
  Json kubeconfig = {{"apiVersion", "v1"}, {"kind", "Config"}, {"current-context", "peer"}};
  kubeconfig["clusters"][0] = {{"name", "peer"}, {"cluster", cluster}};
  kubeconfig["users"][0] = {{"name", "peer"}, {"user", {{"token", config.user.token}}}};
  kubeconfig["contexts"][0] = {
      {"name", "peer"},
      {"context", {{"cluster", "peer"}, {"user", "peer"}, {"namespace", config.ns}}}};
  Json secret;
  secret["data"]["kubeconfig"] = kube::EncodeBase64(codec::Dump(kubeconfig));
  return Labelled(api::kSecretKind, ns, name, secret);
}

}  // namespace berth::cli
