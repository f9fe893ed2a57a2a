#pragma once

// How `berth peer` builds, applies and looks for its objects.

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "cli/cluster.h"
#include "kube/client/target.h"

namespace berth::cli {

inline constexpr api::Kind kRoleKind{"rbac.authorization.k8s.io/v1", "Role", "roles"};
inline constexpr api::Kind kRoleBindingKind{"rbac.authorization.k8s.io/v1", "RoleBinding",
                                            "rolebindings"};

struct PeeringObject {
  kube::Target target;
  std::string body;
};
using PeeringObjects = std::vector<PeeringObject>;

struct AccountName {
  std::string ns;
  std::string name;

  auto operator<=>(const AccountName&) const = default;
};

// `object` with its kind, its name, and the label by which `berth uninstall` finds it.
PeeringObject Labelled(const api::Kind& kind, const std::string& ns, const std::string& name,
                       nlohmann::json object);

// With no `names`, for all objects of these resources.
nlohmann::json Rule(const char* group, const std::vector<std::string>& resources,
                    const std::vector<std::string>& verbs,
                    const std::vector<std::string>& names = {});

// Gives `accounts` the Role of the same name.
PeeringObject RoleBinding(const std::string& ns, const std::string& name,
                          const std::vector<AccountName>& accounts);

// A Role of one rule, and its binding.
PeeringObjects Grant(const std::string& ns, const std::string& name, const AccountName& account,
                     const nlohmann::json& rule);

Result<> ApplyAll(Cluster& cluster, const PeeringObjects& objects);

// It is no failure if there is none.
Result<> ReadIfAny(Cluster& cluster, const kube::Target& object, const Cluster::Reader& read);

}  // namespace berth::cli
