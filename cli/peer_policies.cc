#include "cli/peer_policies.h"

#include <nlohmann/json.hpp>

#include "api/offloading.h"

namespace berth::cli {
namespace {

using Json = nlohmann::json;

Json Matching(const char* group, const char* resource, const std::vector<std::string>& operations) {
  return {{"apiGroups", Json::array({group})},
          {"apiVersions", Json::array({"*"})},
          {"resources", Json::array({resource})},
          {"operations", operations}};
}

Json Validation(const std::string& expression, const std::string& message) {
  return {{"expression", expression}, {"message", message}, {"reason", "Forbidden"}};
}

PeeringObjects PolicyIn(const std::string& ns, const std::string& name, const Json& rules,
                        const std::string& condition, const Json& validations) {
  Json policy;
  Json& spec = policy["spec"];
  spec["matchConstraints"]["resourceRules"] = rules;
  spec["matchConstraints"]["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"] = ns;
  spec["matchConditions"][0] = {{"name", "the-peers-account"}, {"expression", condition}};
  spec["validations"] = validations;
  Json binding;
  binding["spec"] = {{"policyName", name}, {"validationActions", Json::array({"Deny"})}};
  return {Labelled(kAdmissionPolicyKind, "", name, policy),
          Labelled(kAdmissionBindingKind, "", name, binding)};
}

}  // namespace

PeeringObjects TokenPolicy(const std::string& ns, std::chrono::seconds life) {
  const Json short_lived =
      Validation(fmt::format("object.spec.expirationSeconds <= {}", life.count()),
                 fmt::format("a peer's token lasts at most {} seconds", life.count()));
  // has() is true there even if the field is null.
  const Json bound = Validation(
      "object.spec.boundObjectRef != null && object.spec.boundObjectRef.kind == 'Secret' && "
      "object.spec.boundObjectRef.name == request.name",
      "a peer's token must be bound to the Secret of its account's name");
  return PolicyIn(ns, TokenPolicyName(ns),
                  Json::array({Matching("", "serviceaccounts/token", {"CREATE"})}),
                  fmt::format("request.name.startsWith('{}')", kPeerAccountPrefix),
                  Json::array({short_lived, bound}));
}

PeeringObjects GuestPolicy(const PeeringNames& names) {
  const Json own_holds = Validation(
      fmt::format("request.resource.resource != 'reservations' || [object, oldObject].all(it, "
                  "it == null || (has(it.metadata.labels) && '{}' in it.metadata.labels))",
                  api::kOriginLabel),
      fmt::format("a consumer may write only Reservations with the label {}", api::kOriginLabel));
  const Json no_tokens = Validation(
      "request.resource.resource != 'secrets' || "
      "object.type != 'kubernetes.io/service-account-token'",
      "a consumer may not make a Secret for a service account's token");
  const std::string ns = names.TwinNamespace();
  // The second is the account of an older peering, which has its rights until it is replaced.
  const std::string by_the_consumer = fmt::format(
      "request.userInfo.username.startsWith('system:serviceaccount:{}:') || "
      "request.userInfo.username == 'system:serviceaccount:{}:{}'",
      names.AccessNamespace(), ns, kEverlastingAccount);
  return PolicyIn(
      ns, GuestPolicyName(names),
      Json::array({Matching("berth.dev", "reservations", {"CREATE", "UPDATE", "DELETE"}),
                   Matching("", "secrets", {"CREATE"})}),
      by_the_consumer, Json::array({own_holds, no_tokens}));
}

}  // namespace berth::cli
