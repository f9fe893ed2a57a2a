#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/reservation.h"

namespace berth::cli {

// Room that a Reservation has or wants for a stretch of time, as its status tells.
struct Window {
  enum class State {
    kBooked,
    kHeld,
    kUpcoming,    // It is not firm, and will look for room at its start.
    kWaiting,     // For room, or for its answer.
    kOverbooked,  // It is not firm, and others leave it no room.
    kNotBooked,   // It is firm and was refused, or an edit of it was.
  };
  static constexpr std::array<std::string_view, 6> kStateNames = {
      "Booked", "Held", "Upcoming", "Waiting", "Overbooked", "NotBooked"};

  bool HasRoom() const { return state <= State::kHeld; }
  bool IsRefused() const { return state >= State::kOverbooked; }
  std::string_view StateName() const { return kStateNames.at(static_cast<size_t>(state)); }

  std::string ns;
  std::string name;
  std::string schedule;  // That made it, if any.
  State state = State::kWaiting;
  Time start;
  std::optional<Time> end;
  bool evicts = false;  // Otherwise its pods may stay after the end.
  int64_t slots = 0;
  api::Resources amounts;  // Of all slots together.
  std::map<std::string, int64_t> slots_by_node;
  bool lends = false;
  api::Resources lent;  // At present.
  std::string why_refused;
  std::optional<Time> earliest_start;
};

// What it has, and then what it wants beyond that. None once it has ended.
std::vector<Window> WindowsOf(const api::Reservation& reservation);

}  // namespace berth::cli
