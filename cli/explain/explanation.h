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

  std::string kind;
  api::ObjectMeta meta;
  std::string verdict;  // One word, for programs.
  std::string summary;
  Style mood = Style::kCaution;
  std::vector<std::string> notes;
  std::optional<scheduler::Diagnosis> diagnosis;
  api::Conditions conditions;
  std::vector<Event> events;  // The oldest first.
};

// Each of these takes a null `input` if the cluster may not be listed.
Explanation ExplainPod(codec::Value pod, const SimulationInput* input);
Explanation ExplainReservation(const api::Reservation& reservation, const SimulationInput* input);
Explanation ExplainOffer(const api::Offer& offer, const SimulationInput* input);

// `wide` leaves out no node.
void PrintAsText(const Explanation& explanation, bool wide, Time now, const Console& console);
void PrintAsData(const Explanation& explanation, std::string_view format, Time now,
                 std::ostream& out);

}  // namespace berth::cli
