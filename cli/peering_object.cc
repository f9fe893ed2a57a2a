#include "cli/peering_object.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"

namespace berth::cli {

PeeringObject Labelled(const api::Kind& kind, const std::string& ns, const std::string& name,
                       nlohmann::json object) {
  object["apiVersion"] = kind.api_version;
  object["kind"] = kind.name;
  object["metadata"]["name"] = name;
  object["metadata"]["labels"]["app.kubernetes.io/name"] = "berth";
  object["metadata"]["labels"]["berth.dev/install"] = "peer";
  return {{kind, ns, name}, codec::Dump(object)};
}

nlohmann::json Rule(const char* group, const std::vector<std::string>& resources,
                    const std::vector<std::string>& verbs, const std::vector<std::string>& names) {
  nlohmann::json rule = {
      {"apiGroups", nlohmann::json::array({group})}, {"resources", resources}, {"verbs", verbs}};
  if (!names.empty()) rule["resourceNames"] = names;
  return rule;
}

PeeringObject RoleBinding(const std::string& ns, const std::string& name,
                          const std::vector<AccountName>& accounts) {
  nlohmann::json binding;
  binding["roleRef"] = {
      {"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "Role"}, {"name", name}};
  for (const AccountName& it : accounts) {
    binding["subjects"].push_back(
        {{"kind", "ServiceAccount"}, {"name", it.name}, {"namespace", it.ns}});
  }
  return Labelled(kRoleBindingKind, ns, name, binding);
}

PeeringObjects Grant(const std::string& ns, const std::string& name, const AccountName& account,
                     const nlohmann::json& rule) {
  return {Labelled(kRoleKind, ns, name, {{"rules", nlohmann::json::array({rule})}}),
          RoleBinding(ns, name, {account})};
}

Result<> ApplyAll(Cluster& cluster, const PeeringObjects& objects) {
  Result<> applied;
  for (const auto& [target, body] : objects) {
    if (applied) applied = cluster.Patch(target, kube::PatchType::kApply, body);
  }
  return applied;
}

Result<> ReadIfAny(Cluster& cluster, const kube::Target& object, const Cluster::Reader& read) {
  const Result<> found = cluster.Read(object, read);
  return !found && found.error().code == kube::kNotFound ? Result<>() : found;
}

}  // namespace berth::cli
