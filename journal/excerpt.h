#pragma once

// What replicas copy from each other. A journal is a set of periods. Each is written by one leader
// and only grows, so two journals merge by taking the longer copy of each period: neither ever
// replaces the other.

#include <optional>
#include <string>
#include <vector>

#include "journal/sink.h"

namespace berth::journal {

// A stretch of time of which one leader lost nothing.
struct Period {
  int64_t id = 0;  // The same in every copy.
  Time since;
  Time until;
  std::string gap_cause;  // Of the gap before it.
  int64_t dropped = 0;

  bool operator==(const Period&) const = default;
};

// A time in which a level stayed the same.
struct Span {
  std::string source;
  Time since;
  std::optional<Time> until;  // Without one, it lasts as long as its period.
  Level level;

  bool operator==(const Span&) const = default;
};

// Where a copy of a period is to go on.
struct Bookmark {
  int64_t period = 0;
  Time at;
  bool continues = false;  // The copy has what came before.
};

// A period as it was at `period.until`, from `period.since` on. Both ends are included, since
// records of one microsecond may be in two batches.
struct Excerpt {
  Period period;
  bool continues = false;  // If so, of the spans that began earlier it has only those that ended.
  std::vector<Entry> entries;
  std::vector<Span> spans;

  bool operator==(const Excerpt&) const = default;
};

}  // namespace berth::journal
