#pragma once

#include <string>
#include <vector>

#include "cli/model/simulation.h"
#include "scheduler/reservations/hold.h"

namespace berth::cli {

// What would become of the pods and Reservations in a SimulationInput's files.
struct Forecast {
  struct Pod {
    scheduler::PodPtr pod;
    std::string workload;  // KIND/NAME
    Simulation::Fate fate;
    bool was_there = false;  // On its node, before the simulation.
  };

  static Forecast Of(const SimulationInput& input, const OnProgress& on_progress);

  int64_t CountPlaced() const;
  bool AllFits() const;

  size_t nodes = 0;
  std::vector<Pod> pods;  // Those of a dump only if they were pending.
  std::vector<Pod> evicted;
  std::vector<scheduler::ReservationPtr> reservations;  // As at its start, unless it is firm.
  std::vector<scheduler::ReservationPtr> expired;
  std::vector<scheduler::ReservationPtr> displaced;  // Those of the live cluster that lose room.
};

bool IsBooked(const api::Reservation& reservation);

// A Reservation that lacks slots or the booking that it asks for, or has failed.
bool FallsShort(const api::Reservation& reservation);

}  // namespace berth::cli
