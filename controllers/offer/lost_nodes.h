#pragma once

#include <map>
#include <optional>
#include <string>

#include "api/node.h"
#include "controllers/offer/virtual_node.h"

namespace berth::offer {

// Remembers virtual nodes that somebody else has deleted, as a cloud's controller does with one
// that is not Ready. Such a node must come back soon, or Kubernetes collects its pods, and with
// the cordon, labels, annotations and taints that others had set.
class LostNodes {
 public:
  // `node` is as it was last watched. One that was draining, or is not Berth's, stays gone.
  void OnDeleted(const api::Node& node);
  void Forget(const std::string& name) { by_name_.erase(name); }

  // Whoever deletes the node may do so as fast as it comes back.
  Time EarliestReturn(const std::string& name) const;

  // What to make the node from, if this offer has lost one. It counts as a return.
  std::optional<VirtualNode> Restore(const api::Offer& offer, Time now);

 private:
  struct Loss {
    VirtualNode remains;
    Time earliest_return;
  };

  std::map<std::string, Loss> by_name_;
};

}  // namespace berth::offer
