#include "controllers/offer/peer_secret.h"

#include "api/offloading.h"
#include "kube/client/api.h"
#include "kube/http/base64.h"

namespace berth::offer {

kube::Task<Result<std::string>> ReadPeerKubeconfig(kube::Client* home,
                                                   api::Offer::Reference secret) {
  const auto missing = [&](const char* predicate) {
    return Fail(
        Error{fmt::format("Secret {}/{} {}", secret.ns, secret.name, predicate), kube::kNotFound});
  };
  const kube::Target target(api::kSecretKind, secret.ns, secret.name);
  const Result<std::string> found = co_await home->Get(target);
  if (!found && found.error().code == kube::kNotFound) co_return missing("does not exist");
  if (!found) co_return found;

  const std::string kubeconfig =
      kube::Decoded(found, [](codec::Value root) {
        return kube::DecodeBase64(root["data"]["kubeconfig"].View()).value_or("");
      }).value_or("");
  if (kubeconfig.empty()) co_return missing("has no key kubeconfig");
  co_return kubeconfig;
}

}  // namespace berth::offer
