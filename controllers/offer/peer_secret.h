#pragma once

#include <string>

#include "api/offer.h"
#include "kube/client/client.h"

namespace berth::offer {

// The kubeconfig in a Secret. Fails with kube::kNotFound if there is no such Secret or key.
kube::Task<Result<std::string>> ReadPeerKubeconfig(kube::Client* home,
                                                   api::Offer::Reference secret);

}  // namespace berth::offer
