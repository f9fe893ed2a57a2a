#include "controllers/offer/peer_secret.h"

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "kube/client/api.h"
#include "kube/http/base64.h"

namespace berth::offer {
namespace {

PeerSecret DecodePeerSecret(codec::Value secret) {
  return {kube::DecodeBase64(secret["data"]["kubeconfig"].View()).value_or(""),
          secret["metadata"]["resourceVersion"].String()};
}

}  // namespace

kube::Task<Result<PeerSecret>> ReadPeerSecret(kube::Client* home, api::Offer::Reference secret) {
  const auto missing = [&](const char* predicate) {
    return Fail(
        Error{fmt::format("Secret {}/{} {}", secret.ns, secret.name, predicate), kube::kNotFound});
  };
  const kube::Target target(api::kSecretKind, secret.ns, secret.name);
  const Result<std::string> found = co_await home->Get(target);
  if (!found && found.error().code == kube::kNotFound) co_return missing("does not exist");
  const Result<PeerSecret> stored = kube::Decoded(found, DecodePeerSecret);
  if (stored && stored->kubeconfig.empty()) co_return missing("has no key kubeconfig");
  co_return stored;
}

kube::Task<Result<std::string>> ReadPeerKubeconfig(kube::Client* home,
                                                   api::Offer::Reference secret) {
  const Result<PeerSecret> stored = co_await ReadPeerSecret(home, secret);
  co_return stored.map([](const PeerSecret& it) { return it.kubeconfig; });
}

kube::Task<Result<PeerSecret>> WritePeerSecret(kube::Client* home, api::Offer::Reference secret,
                                               PeerSecret content) {
  const kube::Target target(api::kSecretKind, secret.ns, secret.name);
  const std::string patch =
      fmt::format(R"({{"metadata":{{"resourceVersion":{}}},"data":{{"kubeconfig":"{}"}}}})",
                  codec::DumpString(content.version), kube::EncodeBase64(content.kubeconfig));
  const Result<std::string> reply = co_await home->Patch(target, kube::PatchType::kMerge, patch);
  co_return kube::Decoded(reply, DecodePeerSecret);
}

}  // namespace berth::offer
