#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/reservations/state.h"

// Slots and bookings on virtual nodes. Whether those have their room is the peer's to say, so they
// get no shields, and what the ledger has on the node never shrinks them. See api/peer_hold.h.
namespace berth::scheduler {

bool HasRoomAtAPeer(const Hold& hold);

// Whether the hold may go on having room behind this virtual node. An outage changes nothing, since
// the peer keeps the room meanwhile and it would otherwise be held twice.
bool PeerStillSuits(const Cluster& cluster, const Hold& hold, NodeIndex node);

// Gives up the idle slots and booked nodes that peers have refused.
void HeedRefusals(Hold& hold);

// Opens to owners the slots that peers have granted.
void NoteGrants(Cluster& cluster, Hold& hold);

// Narrows the nodes with room for the hold's next slot to those at home, or else to the cheapest
// peers that may be asked. `planned` has the node of each slot before it. Returns why any may not.
std::string KeepNearestSites(const Cluster& cluster, const Hold& hold,
                             const std::vector<std::string>& planned,
                             std::vector<NodeIndex>& nodes);

// The virtual nodes, the cheapest for its slots first.
std::vector<std::string> PeersByCost(const Cluster& cluster, const Hold& hold);

// Why it is not yet Booked, and not yet Ready, as far as peers go.
std::optional<Hold::Problem> WhyNotGranted(const Hold& hold);
std::optional<Hold::Problem> WhyNotReadyAtPeers(const Hold& hold);

// For its next status. No answer may outlast the slots that it granted.
std::vector<api::Reservation::PeerAnswer> AnswersToKeep(const Hold& hold);

}  // namespace berth::scheduler
