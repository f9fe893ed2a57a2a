#include "webhooks/certificate_secret.h"

#include <array>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "kube/client/api.h"
#include "kube/http/base64.h"

namespace berth::webhooks {
namespace {

// Each pair is under the keys NAME.crt and NAME.key.
constexpr std::array<std::pair<std::string_view, kube::KeyPair Certificates::*>, 3> kSecretParts = {
    {
        {"ca", &Certificates::authority},
        {"previous-ca", &Certificates::previous_authority},
        {"tls", &Certificates::serving},
    }};

CertificateSecret DecodeSecret(codec::Value object) {
  CertificateSecret secret{codec::DecodeMeta(object["metadata"]), object["type"].String()};
  const api::StringMap data = object["data"].StringMap();
  const auto bytes = [&data](const std::string& key) {
    return kube::DecodeBase64(api::Get(data, key)).value_or("");
  };
  for (const auto& [name, part] : kSecretParts) {
    secret.certificates.*
        part = {bytes(fmt::format("{}.crt", name)), bytes(fmt::format("{}.key", name))};
  }
  return secret;
}

std::string EncodeSecret(const CertificateSecret& secret) {
  nlohmann::json data;
  for (const auto& [name, part] : kSecretParts) {
    const kube::KeyPair& pair = secret.certificates.*part;
    if (pair == kube::KeyPair()) continue;
    data[fmt::format("{}.crt", name)] = kube::EncodeBase64(pair.certificate);
    data[fmt::format("{}.key", name)] = kube::EncodeBase64(pair.key);
  }
  return codec::Dump({{"apiVersion", "v1"},
                      {"kind", "Secret"},
                      {"metadata",
                       {{"name", secret.meta.name},
                        {"resourceVersion", secret.meta.resource_version},
                        {"labels", secret.meta.labels},
                        {"annotations", secret.meta.annotations}}},
                      {"type", secret.type},
                      {"data", std::move(data)}});
}

}  // namespace

kube::Task<Result<CertificateSecret>> LoadSecret(kube::Client* client, std::string ns) {
  const CertificateSecret missing{
      .meta = {.ns = ns, .name = std::string(CertificateSecret::kName)}};
  const Result<std::string> reply = co_await client->Get({CertificateSecret::kKind, missing.meta});
  if (!reply && reply.error().code == kube::kNotFound) co_return missing;
  co_return kube::Decoded(reply, &DecodeSecret);
}

kube::Client::Reply SaveSecret(kube::Client& client, const CertificateSecret& secret) {
  if (secret.meta.resource_version.empty()) {
    return client.Create({CertificateSecret::kKind, secret.meta.ns}, EncodeSecret(secret));
  }
  return client.Update({CertificateSecret::kKind, secret.meta}, EncodeSecret(secret));
}

}  // namespace berth::webhooks
