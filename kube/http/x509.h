#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

namespace berth::kube {

// Both in PEM. The certificate may be followed by its chain.
struct KeyPair {
  std::string certificate;
  std::string key;

  bool operator==(const KeyPair&) const = default;
};

// Whom a certificate names. To Kubernetes, these are a user and its groups.
struct Subject {
  std::string common_name;
  std::vector<std::string> organizations;
};

struct CertificateInfo {
  std::string common_name;
  std::vector<std::string> hosts;  // DNS names and IP addresses.
  Time not_before;
  Time not_after;
};

// Each makes a new P-256 key. An issued certificate serves for a server and for a client.
Result<KeyPair> CreateAuthority(const CertificateInfo& info);
Result<KeyPair> IssueCertificate(const KeyPair& authority, const CertificateInfo& info);

// Both in PEM: a new P-256 key, and a request that somebody certify it.
struct SigningRequest {
  std::string request;
  std::string key;
};
Result<SigningRequest> CreateSigningRequest(const Subject& subject,
                                            const std::vector<std::string>& hosts);

// Fails unless both parts can be read and belong together.
Result<CertificateInfo> Inspect(const KeyPair& pair);

bool IsSignedBy(std::string_view certificate, std::string_view authority);

}  // namespace berth::kube
