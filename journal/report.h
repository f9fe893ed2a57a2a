#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/sink.h"

namespace berth::journal {

// A question for the journal. An empty filter lets everything through.
struct Query {
  enum class Topic { kHistory, kUsage };
  static constexpr int64_t kMostEntries = 100'000;

  Topic topic = Topic::kHistory;
  std::optional<Time> since;  // Otherwise from the oldest that is kept.
  std::optional<Time> until;  // Otherwise now.
  std::string ns;

  // Of history. A workload's kind and name stand for its pods and their holds on delete.
  std::string kind;
  std::string name;
  std::string node;
  int64_t limit = 100;  // The newest so many.

  // Of usage: "namespace", "reservation" or "peer".
  std::string by = "namespace";
};

// Amounts are in `unit` times hours. Names that the query did not group by are empty.
struct UsageRow {
  std::string ns;
  std::string reservation;
  std::string peer;
  std::string resource;
  std::string unit;
  double held = 0;
  double claimed = 0;
  double idle = 0;
  double offloaded = 0;
  double cost = 0;
  double lent = 0;

  bool operator==(const UsageRow&) const = default;
};

// A time of which the journal knows nothing.
struct Gap {
  Time since;
  Time until;
  std::string cause;
  int64_t dropped = 0;

  bool operator==(const Gap&) const = default;
};

struct Report {
  Query::Topic topic = Query::Topic::kHistory;
  Time since;
  Time until;
  std::vector<Entry> entries;  // The oldest first.
  bool truncated = false;      // There are older ones than the limit let in.
  std::vector<UsageRow> usage;
  std::vector<Gap> gaps;

  bool operator==(const Report&) const = default;
};

}  // namespace berth::journal
