#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include <absl/container/btree_set.h>

#include "scheduler/ledger/pod_query.h"
#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// Narrows down which pods a query may match, so that a new selector costs only as much as the pods
// that have the rarest of its labels.
class LabelIndex {
 public:
  void Add(const Resident& resident);
  void Remove(const Resident& resident);

  // All that match, each once, and perhaps others. Nothing if the query names no label's value.
  std::optional<std::vector<const Resident*>> Candidates(const PodQuery& query) const;

 private:
  // Hashes of a label and of the namespace. Were two to be alike, there would only be more
  // candidates.
  using Entry = std::tuple<uint32_t, uint32_t, const Resident*>;

  // Nothing if there are more than `most`.
  std::optional<std::vector<const Resident*>> WithAnyValueOf(const api::Requirement& requirement,
                                                             const PodQuery& query,
                                                             size_t most) const;

  absl::btree_set<Entry> entries_;
};

}  // namespace berth::scheduler
