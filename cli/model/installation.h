#pragma once

#include <string>

#include "cli/cluster.h"
#include "cli/model/snapshot.h"

namespace berth::cli {

// Where Berth is in a cluster, and whether it runs.
struct Installation {
  // By its shields alone. A dump does not say whether Berth runs.
  static Installation InDump(const Snapshot& snapshot);
  // By its Lease too. If that looks abandoned, this takes a few seconds to make sure.
  static Installation Find(Cluster& cluster, const Snapshot& snapshot);

  bool is_down() const { return !why_down.empty(); }

  // What to tell the user if it is down.
  std::string Notice() const;

  std::string ns;
  std::string why_down;
};

}  // namespace berth::cli
