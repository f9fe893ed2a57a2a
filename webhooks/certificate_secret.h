#pragma once

#include <string>

#include "api/meta.h"
#include "base/result.h"
#include "kube/client/client.h"
#include "webhooks/rotation.h"

namespace berth::webhooks {

// The Secret through which replicas share their certificates.
struct CertificateSecret {
  static constexpr api::Kind kKind{"v1", "Secret", "secrets"};
  static constexpr std::string_view kName = "berth-webhook-tls";

  api::ObjectMeta meta;  // Without a resource version if it doesn't exist.
  std::string type = "kubernetes.io/tls";
  Certificates certificates;
};

kube::Task<Result<CertificateSecret>> LoadSecret(kube::Client* client, std::string ns);

// Fails with 409 if another replica has written it since it was loaded.
kube::Client::Reply SaveSecret(kube::Client& client, const CertificateSecret& secret);

}  // namespace berth::webhooks
