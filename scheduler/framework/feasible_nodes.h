#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scheduler/framework/vectorized.h"
#include "scheduler/ledger/node_table.h"

namespace berth::scheduler {

// Whether evicting pods from a node could remove a reason for rejecting it.
enum class Cure : uint8_t { kEviction = 1, kNone = 2 };

// The nodes that are still in the running for one pod, and why the others are out. As in
// kube-scheduler, a node reports every reason of the first plugin that rejects it, and no others.
class FeasibleNodes {
 public:
  using Histogram = std::map<std::string, size_t, std::less<>>;

  explicit FeasibleNodes(const NodeTable& nodes) : FeasibleNodes(nodes, 0, nodes.rows()) {}
  FeasibleNodes(const NodeTable& nodes, NodeIndex only) : FeasibleNodes(nodes, only, only + 1) {}
  FeasibleNodes(const NodeTable& nodes, std::span<const NodeIndex> among);

  // Rejects the nodes for which `fails(NodeIndex)`, and returns how many those were. It is called
  // for every row, in or out, in a Vectorized loop. An empty reason only adds its cure, to nodes
  // that the plugin has rejected already.
  template <typename Predicate>
  size_t Reject(std::string_view reason, Cure cure, Predicate fails) {
    const NodeIndex end = first_ + open_.size();
    const size_t count =
        Vectorized([=, first = first_, open = open_.data(), cures = cures_.data()] {
          uint32_t rejections = 0;
          for (NodeIndex node = first; node < end; ++node) {
            const size_t i = size_t{node} - first;
            const uint8_t rejected = open[i] & static_cast<uint8_t>(fails(node));
            cures[i] |= -rejected & static_cast<uint8_t>(cure);
            rejections += rejected;
          }
          return rejections;
        });
    Count(reason, count);
    return count;
  }

  // For a predicate that is slow, or needs the node to exist: it sees only the nodes that are in.
  template <typename Predicate>
  void RejectOneByOne(std::string_view reason, Cure cure, Predicate fails) {
    std::vector<uint8_t> failed(open_.size());
    for (const NodeIndex node : Survivors()) failed[node - first_] = fails(node);
    Reject(reason, cure, [&](NodeIndex node) { return failed[node - first_]; });
  }

  // They must be in.
  void RejectThese(std::string_view reason, Cure cure, std::span<const NodeIndex> nodes) {
    for (const NodeIndex node : nodes) cures_[node - first_] |= static_cast<uint8_t>(cure);
    Count(reason, nodes.size());
  }

  void RejectAll(std::string_view reason, Cure cure) {
    Reject(reason, cure, [](NodeIndex) { return true; });
  }

  // What has been rejected is out, and gets no further reason. It ends each plugin's turn.
  void DropRejected();

  // Takes over the rejection of a single node, if it was rejected.
  void Absorb(const FeasibleNodes& one);

  size_t rejections() const { return rejections_; }
  bool IsOfOneNode() const { return open_.size() == 1; }
  NodeIndex first() const { return first_; }

  bool IsOpen(NodeIndex node) const { return open_[node - first_] != 0; }
  bool IsCurable(NodeIndex node) const {
    return cures_[node - first_] == static_cast<uint8_t>(Cure::kEviction);
  }
  std::vector<NodeIndex> Survivors() const;
  std::vector<NodeIndex> CurableByEviction() const;
  const Histogram& reasons() const { return reasons_; }

 private:
  FeasibleNodes(const NodeTable& nodes, NodeIndex first, NodeIndex end);
  void Count(std::string_view reason, size_t nodes);
  std::vector<NodeIndex> Where(const std::vector<uint8_t>& column, uint8_t value) const;

  NodeIndex first_;
  std::vector<uint8_t> open_;
  std::vector<uint8_t> cures_;  // Bits of Cure; 0 if not rejected.
  size_t rejections_ = 0;
  size_t dropped_at_ = 0;
  Histogram reasons_;
};

// "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) were unschedulable."
std::string NoNodesAvailable(size_t nodes, const FeasibleNodes::Histogram& reasons);

// Whether `now` says all that `before` does, but for the numbers in a NoNodesAvailable that they
// have, and for further reasons there.
bool GivesTheSameReasons(std::string_view before, std::string_view now);

}  // namespace berth::scheduler
