#pragma once

#include <memory>

#include "e2e/bench/admin.h"
#include "e2e/lab/berth.h"
#include "e2e/nodes/simulated_nodes.h"

namespace berth::bench {

// A cluster in which Berth runs with its default flags, and holds room for owners that never come.
struct HoldingCluster {
  struct Size {
    int nodes = 5000;
    int held = 1000;      // Slots, in Reservations of a hundred.
    int gathering = 200;  // Slots of a whole node each, half of which a resident has.
  };

  static constexpr std::string_view kNamespace = "holds";  // Of the Reservations and residents.
  static constexpr std::string_view kGatheringLabel = "gathering";  // "true" on those nodes.

  static std::string ResidentName(int number) { return fmt::format("resident-{}", number); }

  // Returns once every shield runs and every marker stands.
  static Result<HoldingCluster> Start(const lab::ControlPlane& plane, Admin& admin, Size size);

  std::unique_ptr<lab::SimulatedNodes> kubelets;
  std::unique_ptr<lab::Berth> berth;
};

}  // namespace berth::bench
