#pragma once

#include <optional>
#include <vector>

#include "api/capacity_share.h"
#include "api/pod.h"
#include "api/quota.h"
#include "api/reservation.h"
#include "controllers/offer/virtual_node.h"

namespace berth::share {

// Any Node, with the conditions and image names that the scheduler's view leaves out.
using Node = offer::VirtualNode;

struct Inventory {
  std::vector<const Node*> nodes;
  std::vector<const api::Pod*> pods;  // Bound and not finished.
  std::vector<const api::CapacityShare*> shares;
  const api::Reservation* reservation = nullptr;  // The one that the share names.
  const api::ObjectMeta* ns = nullptr;            // The twins'.
  std::vector<const api::ResourceQuota*> quotas;
};

struct Draft {
  api::Offer::Spec spec;                   // Without its expiry.
  std::optional<api::Condition> obstacle;  // Why it offers nothing, as a Ready condition.
};

// What a share has to offer. The consumer's own twins and holds don't count against it, or its node
// would shrink as it fills. A Reservation that can't be offered makes an empty offer rather than
// none, so that the twins that run are not drained.
Draft DraftOffer(const api::CapacityShare& share, const Inventory& inventory);

}  // namespace berth::share
