#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/offer.h"
#include "cli/model/simulation_input.h"
#include "scheduler/insight/diagnosis.h"

namespace berth::cli {

// All that `berth explain` has to say of one object.
struct Explanation {
  struct Event {
    Time last_seen;
    std::string reason;
    std::string message;
  };

  // A workload's.
  struct PodCounts {
    int64_t wanted = 0;
    int64_t running = 0;
    int64_t starting = 0;
    int64_t waiting = 0;
    std::string example;  // The pod that the notes and the diagnosis are about, if any.
  };

  std::string kind;
  api::ObjectMeta meta;
  std::string verdict;  // One word, for programs.
  std::string summary;
  Style mood = Style::kCaution;
  std::vector<std::string> notes;
  std::optional<scheduler::Diagnosis> diagnosis;
  std::vector<std::string> advice;  // Ways out that the diagnosis can't try on the plugins.
  std::string last_resort = "Add a node that has what it needs. No small change would do.";
  std::optional<PodCounts> pods;
  std::vector<std::string> reservations;  // The names of those that it owns.
  api::Conditions conditions;
  std::vector<Event> events;  // The oldest first.
  bool is_offloaded = false;  // Then those are all that tells how it fares.
};

// Each of these takes a null `input` if the cluster may not be listed. `visible` is its
// snapshot, or else that of the object's namespace.
Explanation ExplainPod(codec::Value pod, const Snapshot& visible, const SimulationInput* input);
Explanation ExplainReservation(const api::Reservation& reservation, const Snapshot& visible,
                               const SimulationInput* input);
Explanation ExplainOffer(const api::Offer& offer, const SimulationInput* input);

// `wide` leaves out no node.
void PrintAsText(const Explanation& explanation, bool wide, Time now, const Console& console);
void PrintAsData(const Explanation& explanation, std::string_view format, Time now,
                 std::ostream& out);

}  // namespace berth::cli
