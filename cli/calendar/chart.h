#pragma once

#include <string>
#include <vector>

#include "cli/calendar/agenda.h"

namespace berth::cli {

// An agenda laid out in lanes, for the terminal or a picture. Its size depends on the number of
// lanes, and not on that of windows. All of its text may be users'.
struct Chart {
  // Where bars overlap, the later of these is on top.
  enum class Look { kMayStay, kLent, kRefused, kWanted, kHeld, kBooked };
  static constexpr std::array<std::string_view, 6> kLookNames = {
      "pods may stay", "lent until then", "no room", "wanted", "held", "booked"};

  struct Bar {
    Look look;
    Time start;
    Time end;
    const Window* window = nullptr;  // Null if it stands for several.
  };

  struct Lane {
    std::string label;
    int64_t peak = 0;  // The most that it has at once, or if that is nothing, that it wants.
    int64_t lent = 0;
    std::vector<Bar> bars;  // From the bottom.
    // Where Reservations that have room share it, bars would hide how much. It then has none, and
    // shows the Load of these.
    std::vector<const Window*> crowd;
  };

  // A lane for each Reservation or schedule. If that makes too many, one for each namespace, of
  // which the smallest share the last. The agenda must outlive the chart.
  static Chart Of(const Agenda& agenda, size_t most_lanes);

  // The most that is booked or held at once, in each of so many equal parts of the axis.
  std::vector<int64_t> Load(const std::vector<const Window*>& windows, size_t parts) const;
  std::vector<Look> LooksInUse() const;  // From the top.

  const Agenda& agenda;
  std::vector<Lane> lanes;
  std::vector<const Window*> drawn;  // Those that have the agenda's resource.
  std::vector<std::string> remarks;  // What it leaves out, in sentences.
};

}  // namespace berth::cli
