#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "controllers/offer/drain.h"
#include "controllers/offer/virtual_node.h"
#include "kube/client/api.h"

namespace berth::offer {

// Carries out changes to one virtual node, its Lease and its pods. It takes the Node from the API
// server's replies, not from a watch, so what it reports is never older than its own last write.
class NodeWriter {
 public:
  NodeWriter(kube::Client& client, std::string name)
      : client_(client), nodes_(client), name_(std::move(name)) {}

  // Reads the Node, unless the watch has `watched_version` and that is the one already here.
  kube::Task<Result<>> CatchUp(std::string watched_version);

  // As last read or written; nothing if there is no such Node.
  const std::optional<VirtualNode>& node() const { return node_; }

  // Creates or patches the Node, writing only what differs, and renews its Lease.
  kube::Task<Result<>> Write(VirtualNode wanted);

  // For a draining node: evicts and deletes what PlanRemovals says, and at last the Lease and the
  // Node.
  kube::Task<Result<>> RemoveWhatIsDue(bool twins_remain);

 private:
  kube::Task<Result<>> Read();
  Result<> Remember(const Result<VirtualNode>& written);
  kube::Task<Result<>> RenewLease();
  kube::Task<Result<>> RemovePods(const PodRemovals* removals);
  kube::Task<Result<>> RemoveNode();

  kube::Client& client_;
  kube::Api<VirtualNode> nodes_;
  std::string name_;
  std::optional<VirtualNode> node_;
};

}  // namespace berth::offer
