#pragma once

#include <string>

#include "api/offer.h"
#include "kube/client/client.h"

namespace berth::offer {

struct PeerSecret {
  std::string kubeconfig;
  std::string version;
};

// Fails with kube::kNotFound if there is no such Secret or key.
kube::Task<Result<PeerSecret>> ReadPeerSecret(kube::Client* home, api::Offer::Reference secret);
kube::Task<Result<std::string>> ReadPeerKubeconfig(kube::Client* home,
                                                   api::Offer::Reference secret);

// Fails with kube::kConflict unless the version is still current. Returns the new version.
kube::Task<Result<PeerSecret>> WritePeerSecret(kube::Client* home, api::Offer::Reference secret,
                                               PeerSecret content);

}  // namespace berth::offer
