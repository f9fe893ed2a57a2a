#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/x509.h"

namespace berth::webhooks {

// What the replicas share. Any part may be empty or damaged.
struct Certificates {
  kube::KeyPair authority;
  kube::KeyPair previous_authority;  // Trusted until it expires.
  kube::KeyPair serving;

  // What the API server is to trust.
  std::string Bundle() const { return authority.certificate + previous_authority.certificate; }
  bool operator==(const Certificates&) const = default;
};

struct RotationPolicy {
  Duration authority_life = std::chrono::days(365);
  Duration serving_life = std::chrono::days(90);
  Duration settling = std::chrono::hours(1);  // Between trusting an authority and using it.
};

// What the certificates should be at `now`, for a server that is reached as any of `hosts`: the
// same, unless something is due. Each is replaced after two thirds of its life. A new authority
// signs only once every API server has had time to trust it, so no request fails on the way.
Result<Certificates> Rotate(Certificates current, std::vector<std::string> hosts,
                            const RotationPolicy& policy, Time now);

}  // namespace berth::webhooks
