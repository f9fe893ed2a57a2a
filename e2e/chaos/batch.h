#pragma once

// The gangs and the groups of Reservations of a chaos run.

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "api/gang.h"
#include "e2e/chaos/manifests.h"

namespace berth::chaos {

inline constexpr std::string_view kBatchNamespace = "batch";

// Every gang has and needs this many pods, all of one size.
inline constexpr int64_t kGangSize = 3;

// A group that declares this size never gets its last member.
inline constexpr int64_t kSizeOfIncompleteGroups = 3;

// Berth's own, but quick to gather for a gang and to give up.
std::string ImpatientProfile();

// By any of the three APIs.
std::vector<Piece> SomeGang(std::string_view name, std::minstd_rand& random);

// Of two Reservations whose owners never come.
std::vector<Piece> SomeGroup(std::string_view name, std::minstd_rand& random);

}  // namespace berth::chaos
