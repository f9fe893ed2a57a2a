#pragma once

#include <ostream>

#include "api/offer.h"
#include "base/result.h"
#include "kube/client/client.h"
#include "kube/client/peer_kubeconfig.h"
#include "kube/http/loop.h"

namespace berth::cli {

// Deletes the twins of an offer's node at its peer, as the operator would have.
Result<> DeleteTwins(kube::Loop& loop, kube::Client& home, const api::Offer& offer,
                     kube::Loopback loopback, bool dry_run, std::ostream& out);

}  // namespace berth::cli
