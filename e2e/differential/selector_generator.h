#pragma once

#include <string>

#include "e2e/differential/dice.h"

namespace berth::differential {

// The JSON of a ResourceSlice with one device, for the node of that name.
std::string GenerateSlice(Dice& dice, const std::string& node);

// Mostly well typed, over few values so that tests come out either way, and now and then wrong.
std::string GenerateSelector(Dice& dice);

}  // namespace berth::differential
