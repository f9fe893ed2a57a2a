#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/sink.h"

namespace berth::journal {

// Why the journal has a gap.
inline constexpr std::string_view kNotKept = "NotKept";
inline constexpr std::string_view kNotLeading = "NotLeading";
inline constexpr std::string_view kOverloaded = "Overloaded";
inline constexpr std::string_view kWriteFailed = "WriteFailed";

// The start of a period, which is a stretch of time in which nothing was lost.
struct Opening {
  Time since;
  std::string_view gap_cause;  // Of the gap before it.
  int64_t dropped = 0;         // The records that were lost there.
};

// What a source's levels changed to.
struct Reading {
  std::string source;
  std::shared_ptr<const Levels> levels;
  Time at;
};

// What is written in one transaction.
struct Batch {
  std::optional<Opening> opening;  // If there is one, `readings` start with all levels of then.
  std::vector<Entry> entries;
  std::vector<Reading> readings;
  Time until;           // It is whole up to here.
  int64_t records = 0;  // Entries and changes of level.
};

}  // namespace berth::journal
