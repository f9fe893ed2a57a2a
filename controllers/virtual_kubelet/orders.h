#pragma once

#include <functional>
#include <memory>

#include "api/offer_terms.h"
#include "kube/client/client.h"

namespace berth::virtual_kubelet {

// What the reconciler of a virtual node tells its kubelet.
struct Orders {
  bool probed = false;                 // Until then, a pod is not told that its peer is away.
  std::shared_ptr<kube::Client> peer;  // Null while it can't be used. Its namespace is the twins'.
  bool accepting = false;
  api::ObjectMeta node;
  api::OfferTerms terms;
  api::TwinPlacement placement;
  Duration patience{};
  Time offer_ends;
  std::function<void()> on_news = [] {};  // Of refused shapes, or of pods that a drain waits for.
};

}  // namespace berth::virtual_kubelet
