#pragma once

#include <optional>
#include <string>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The value of packBy that autoscalers are asked for. Asked for any, they would see room for the
// slots in several.
//
// It starts with the value that needs the fewest nodes, and gives each in turn some time to grow.
// The choice is kept in the pending shields, so a new leader goes on with it.
struct PackDomain {
  // For one that no node has yet. No label can have this value.
  static constexpr std::string_view kUnknown = "*";

  static PackDomain Choose(Cluster& cluster, const Profile& profile, const Hold& hold, Time now);

  std::string value;
  api::Requirement requirement;
  std::optional<Time> until;
};

}  // namespace berth::scheduler
