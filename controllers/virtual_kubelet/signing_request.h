#pragma once

// The CertificateSigningRequest for the kubelet endpoint, and what to make of its answer.

#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "api/meta.h"
#include "kube/http/x509.h"

namespace berth::virtual_kubelet {

// How far a request has come.
struct SigningProgress {
  static constexpr api::Kind kKind{"certificates.k8s.io/v1", "CertificateSigningRequest",
                                   "certificatesigningrequests", false};

  std::string name;
  std::string request;  // In PEM, like the certificate.
  bool approved = false;
  std::optional<std::string> refusal;  // Why it was denied, or failed.
  std::string certificate;             // Empty until it is signed.

  static SigningProgress Decode(codec::Value object);
};

std::string EncodeSigningRequest(std::string_view request_pem, std::string_view signer_name);

// `object`, as the API server gave it, with the condition Approved.
std::string EncodeApproval(std::string_view object);

// When a certificate ends. Fails unless it is for its key and for `host`, and has time left.
Result<Time> CheckIssued(const kube::KeyPair& issued, const std::string& host, Time now);

// Of the time that is left, not of the whole life: signers backdate by more than a short one.
inline Duration TimeUntilRenewal(Time expiry, Time now) { return (expiry - now) / 5 * 4; }

}  // namespace berth::virtual_kubelet
