#include "webhooks/registration.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "kube/http/base64.h"

namespace berth::webhooks {

constexpr std::string_view kReplicaUrlKey = "berth.dev/webhook-url";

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

}  // namespace berth::webhooks

namespace berth::codec {
namespace {

webhooks::Registration DecodeRegistration(Value object) {
  return {DecodeMeta(object["metadata"]), object["webhooks"].Map([](Value hook) {
            const Value client = hook["clientConfig"];
            return webhooks::Registration::Hook{
                .name = hook["name"].String(),
                .url = client["url"].String(),
                .bundle = kube::DecodeBase64(client["caBundle"].View()).value_or("")};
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
