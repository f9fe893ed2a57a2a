#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <boost/container/flat_map.hpp>

#include "scheduler/ledger/label_index.h"
#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// Answers plugins' questions about the pods on all nodes without visiting them: what they ask is
// kept up to date as pods come and go.
class PodIndex {
 public:
  using PodsByNode = boost::container::flat_map<NodeIndex, int32_t>;

  struct Tally {
    std::vector<int32_t> by_node;
    int64_t total = 0;
  };

  PodIndex(const Residents& residents, const NodeTable& nodes)
      : residents_(residents), nodes_(nodes) {}

  // The ledger calls this with +1 after a pod arrives, and with -1 before it leaves.
  void Count(const Resident& resident, int32_t sign);

  // The first call for a query visits its LabelIndex::Candidates. The result is valid until Trim.
  const Tally& Matching(const PodQuery& query) const;

  // Forgets the queries that were asked least recently, if there are many.
  void Trim();

  // Where the pods are that have each affinity term.
  const std::map<api::AffinityTerm, PodsByNode>& terms() const { return terms_; }

  std::vector<const Resident*> WithHostPort(int64_t port) const;
  bool IsClaimInUse(const std::string& key) const { return claims_.contains(key); }
  bool HasPriorityBelow(int64_t priority) const {
    return !priorities_.empty() && priorities_.begin()->first < priority;
  }

 private:
  struct Watched {
    Tally tally;
    uint64_t last_asked = 0;
  };

  const Residents& residents_;
  const NodeTable& nodes_;
  LabelIndex by_label_;
  mutable std::map<PodQuery, Watched> queries_;
  mutable uint64_t questions_ = 0;
  std::map<api::AffinityTerm, PodsByNode> terms_;
  std::map<int64_t, std::set<const Resident*>> by_host_port_;
  std::unordered_map<std::string, int32_t> claims_;
  std::map<int64_t, int32_t> priorities_;
};

}  // namespace berth::scheduler
