#include "controllers/virtual_kubelet/certificate_renewer.h"

#include <spdlog/spdlog.h>

#include "api/time.h"
#include "controllers/virtual_kubelet/signing_request.h"
#include "kube/client/api.h"
#include "kube/http/loop.h"
#include "kube/runtime/backoff.h"

namespace berth::virtual_kubelet {
namespace {

constexpr kube::Backoff kNewRequestBackoff{std::chrono::seconds(2), std::chrono::minutes(10)};
constexpr kube::Backoff kSignaturePolls{std::chrono::milliseconds(100), std::chrono::seconds(5)};

constexpr Duration kShortestRenewal = std::chrono::seconds(1);

// The signer kubernetes.io/kubelet-serving insists on a node's name, though on no node that exists.
kube::Subject KubeletSubject() { return {"system:node:berth-virtual-nodes", {"system:nodes"}}; }

}  // namespace

kube::Task<> CertificateRenewer::Run(std::string host) {
  for (int failures = 0;;) {
    const Result<Time> expiry = co_await Obtain(host);
    if (!expiry) {
      spdlog::warn("the kubelet endpoint {}: {}", Meanwhile(), expiry.error().message);
      co_await kube::Sleep(kNewRequestBackoff.After(++failures));
      continue;
    }
    failures = 0;
    has_signed_ = true;
    spdlog::info("the kubelet endpoint has a certificate from {}, until {}", signer_.name,
                 api::FormatTime(*expiry));
    const Duration pause = std::max(TimeUntilRenewal(*expiry, Now()), kShortestRenewal);
    co_await kube::Sleep(pause);
  }
}

kube::Task<Result<Time>> CertificateRenewer::Obtain(std::string host) {
  const Result<kube::SigningRequest> made = kube::CreateSigningRequest(KubeletSubject(), {host});
  if (!made) co_return Fail(made.error());
  const std::string body = EncodeSigningRequest(made->request, signer_.name);
  const Result<std::string> reply = co_await client_.Create(SigningProgress::kKind, body);
  const Result<SigningProgress> created = kube::Decoded(reply, &SigningProgress::Decode);
  if (!created) co_return Fail("cannot ask for a signed one: {}", created.error().message);
  const std::string& name = created->name;
  if (!signer_.self_approve) {
    spdlog::warn("the kubelet endpoint {} until somebody runs: kubectl certificate approve {}",
                 Meanwhile(), name);
  }

  const Result<std::string> certificate = co_await AwaitSignature(name, made->request);
  if (!certificate) co_return Fail("the request {} {}", name, certificate.error().message);
  const kube::KeyPair issued{*certificate, made->key};
  const Result<Time> expiry = CheckIssued(issued, host, Now());
  const Result<> used = expiry ? use_(issued, *expiry) : Fail(expiry.error());
  if (!used) co_return Fail("the answer to {} is of no use: {}", name, used.error().message);
  co_return expiry;
}

kube::Task<Result<std::string>> CertificateRenewer::AwaitSignature(std::string name,
                                                                   std::string request_pem) {
  constexpr int kPollsOfAPromptSigner = 6;
  const kube::Target request(SigningProgress::kKind, "", name);
  const kube::Target approval(SigningProgress::kKind, "", name, "approval");
  std::string reported;
  for (int polls = 1;; ++polls) {
    const Result<std::string> reply = co_await client_.Get(request);
    const Result<SigningProgress> progress = kube::Decoded(reply, &SigningProgress::Decode);
    std::string obstacle;
    if (!progress) {
      if (progress.error().code == kube::kNotFound) co_return Fail("was deleted");
      obstacle = "cannot be read: " + progress.error().message;
    } else if (progress->request != request_pem) {
      co_return Fail("was replaced");  // So Berth never approves another's key.
    } else if (progress->refusal) {
      co_return Fail("has the condition {}", *progress->refusal);
    } else if (!progress->certificate.empty()) {
      co_return progress->certificate;
    } else if (!progress->approved && signer_.self_approve) {
      const Result<std::string> approved =
          co_await client_.Update(approval, EncodeApproval(*reply));
      if (!approved) obstacle = "cannot be approved: " + approved.error().message;
    } else if (progress->approved && polls > kPollsOfAPromptSigner) {
      obstacle = "is approved, but not yet signed by " + signer_.name;
    }
    if (!obstacle.empty() && std::exchange(reported, obstacle) != obstacle) {
      spdlog::warn("the kubelet endpoint {}: the request {} {}", Meanwhile(), name, obstacle);
    }
    co_await kube::Sleep(kSignaturePolls.After(polls));
  }
}

std::string_view CertificateRenewer::Meanwhile() const {
  return has_signed_ ? "keeps its old certificate" : "has a self-signed certificate";
}

}  // namespace berth::virtual_kubelet
