#include "webhooks/registration.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "kube/http/base64.h"

namespace berth::webhooks {

namespace {

constexpr std::string_view kReplicaUrlKey = "berth.dev/webhook-url";

// Null for any other hook.
nlohmann::json GuardRules(const Registration::Hook& hook) {
  const auto rules = [](const char* operation, const std::vector<std::string>& resources,
                        const char* group = "") {
    return nlohmann::json::array({{{"apiGroups", {group}},
                                   {"apiVersions", {"v1"}},
                                   {"operations", {operation}},
                                   {"resources", resources}}});
  };
  if (hook.name == "guard.berth.dev") return rules("CREATE", {"bindings", "pods/binding"});
  if (hook.name == "guard.victims.berth.dev") return rules("UPDATE", {"pods/status"});
  if (hook.name == "guard.devices.berth.dev")
    return rules("UPDATE", {"resourceclaims/status"}, "resource.k8s.io");
  return nullptr;
}

bool IsOfTheGuard(const Registration::Hook& hook) { return hook.Path() == "/guard"; }

}  // namespace

bool Registration::PointsAtAReplica() const {
  const std::string url(api::Get(meta.annotations, kReplicaUrlKey));
  return !url.empty() && std::ranges::all_of(hooks, [&](const Hook& hook) {
    return hook.url == url + hook.Path();
  });
}

std::optional<std::string> Registration::PatchTo(const std::string& bundle,
                                                 const std::string& url) const {
  nlohmann::json patch;
  for (const Hook& hook : hooks) {
    if (hook.bundle == bundle && (url.empty() || hook.url == url + hook.Path())) continue;
    nlohmann::json client = {{"caBundle", kube::EncodeBase64(bundle)}};
    if (!url.empty()) client.update({{"url", url + hook.Path()}, {"service", nullptr}});
    patch["webhooks"].push_back({{"name", hook.name}, {"clientConfig", std::move(client)}});
  }
  if (patch.is_null()) return std::nullopt;
  patch["metadata"]["resourceVersion"] = meta.resource_version;
  if (!url.empty()) patch["metadata"]["annotations"][kReplicaUrlKey] = url;
  return codec::Dump(patch);
}

bool Registration::HasTheGuard() const { return std::ranges::any_of(hooks, IsOfTheGuard); }

bool Registration::CallsTheGuard() const {
  return std::ranges::any_of(hooks,
                             [](const Hook& it) { return IsOfTheGuard(it) && it.has_rules; });
}

std::optional<std::string> Registration::PatchToSwitchTheGuard(bool on) const {
  nlohmann::json patch;
  for (const Hook& hook : hooks) {
    if (!IsOfTheGuard(hook) || hook.has_rules == on) continue;
    patch["webhooks"].push_back({{"name", hook.name}, {"rules", on ? GuardRules(hook) : nullptr}});
  }
  return patch.is_null() ? std::nullopt : std::optional(codec::Dump(patch));
}

}  // namespace berth::webhooks

namespace berth::codec {
namespace {

webhooks::Registration DecodeRegistration(Value object) {
  return {DecodeMeta(object["metadata"]), object["webhooks"].Map([](Value hook) {
            const Value client = hook["clientConfig"];
            return webhooks::Registration::Hook{
                .name = hook["name"].String(),
                .url = client["url"].String(),
                .bundle = kube::DecodeBase64(client["caBundle"].View()).value_or(""),
                .has_rules = static_cast<bool>(hook["rules"])};
          })};
}

}  // namespace

template <>
webhooks::ValidatingRegistration Decode(Value object) {
  return {DecodeRegistration(object)};
}

template <>
webhooks::MutatingRegistration Decode(Value object) {
  return {DecodeRegistration(object)};
}

}  // namespace berth::codec
