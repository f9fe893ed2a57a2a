#pragma once

#include <string>

#include "e2e/differential/dice.h"

// Random parts of pods, as flow-style YAML fields that each end in a comma.
namespace berth::differential {

inline constexpr int kNodes = 24;

std::string NodeName(Dice& dice);
std::string App(Dice& dice);
std::string Image(Dice& dice);

std::string Containers(Dice& dice);
std::string NodeConstraints(Dice& dice, int percent);  // Tolerations, selector and all affinity.
std::string SpreadConstraints(Dice& dice, int percent);

}  // namespace berth::differential
