#pragma once

// What a virtual node's kubelet does about one Reservation. See api/peer_hold.h.

#include <optional>
#include <string>

#include "api/offer_terms.h"
#include "api/reservation.h"

namespace berth::virtual_kubelet {

struct HoldCircumstances {
  api::ObjectMeta node;
  api::TwinPlacement placement;
  std::string origin;
  bool reachable = true;                // If not, nothing is known of the peer's Reservation.
  std::optional<std::string> obstacle;  // Why the peer may not be asked for anything new.
  int64_t waiting_owners = 0;           // They have a slot on the node, and don't run yet.
  int64_t slots_outside = 0;  // Whose owners run at the peer, but not in its present Reservation.
  Time offer_ends;
  Time now;
};

struct HoldStep {
  enum class Action { kNone, kApply, kDelete };

  Action action = Action::kNone;
  int64_t asked = 0;        // Slots on the node, to compare with the answer.
  api::Reservation wanted;  // For kApply.
  std::optional<api::Reservation::PeerAnswer> answer;  // What the home status is to have.
  std::optional<Time> again;                           // When time alone will change the step.
};

// Plans for one Reservation at one peer.
class HoldPlanner {
 public:
  // Either may be null.
  HoldStep Next(const api::Reservation* home, const api::Reservation* remote,
                const HoldCircumstances& c);

 private:
  std::optional<Time> unneeded_since_;
};

std::string RemoteHoldName(const std::string& home_uid);

// Whether it has a slot, a booking or an answer there.
bool Involves(const api::Reservation::Status& status, const std::string& node);

// For when the peer's API server refuses the step's write.
void Refuse(api::Reservation::PeerAnswer& answer, std::string_view why, Time now);

// `peers`, with that node's answer replaced.
std::vector<api::Reservation::PeerAnswer> WithAnswer(
    std::vector<api::Reservation::PeerAnswer> peers, const std::string& node,
    const std::optional<api::Reservation::PeerAnswer>& answer);

}  // namespace berth::virtual_kubelet
