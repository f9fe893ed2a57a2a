#pragma once

#include <cstdint>
#include <vector>

#include "api/placement.h"
#include "scheduler/ledger/node_table.h"

namespace berth::scheduler {

// A node selector compiled against the label columns, so that no string is compared per node.
// Valid until a node changes.
class NodeMatcher {
 public:
  NodeMatcher(const NodeTable& nodes, const api::NodeSelector& selector);

  // A pod's nodeSelector and required node affinity together.
  NodeMatcher(const NodeTable& nodes, const api::Placement& placement);

  bool Matches(NodeIndex node) const;

 private:
  struct Test {
    const uint32_t* value_ids;      // By node; null for a test of the node's name.
    std::vector<uint8_t> accepted;  // By value, or for a name by node.
  };
  using Term = std::vector<Test>;

  static Test CompileLabelTest(const NodeTable& nodes, const api::Requirement& requirement);
  static Test CompileNameTest(const NodeTable& nodes, const api::Requirement& requirement);
  void AddTerms(const NodeTable& nodes, const api::NodeSelector& selector);

  Term always_;
  std::vector<Term> any_of_;
};

}  // namespace berth::scheduler
