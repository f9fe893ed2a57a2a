#pragma once

// Each target gives any bytes to one parser, and fails if what comes out breaks a promise. A
// refusal of the input is no failure. Its seeds are in corpus/NAME, and its words in
// dictionaries/NAME.dict.

#include <array>
#include <string_view>

#include "base/result.h"

namespace berth::fuzz {

Result<> FuzzAdmission(std::string_view input);
Result<> FuzzCel(std::string_view input);
Result<> FuzzDuration(std::string_view input);
Result<> FuzzKubeconfig(std::string_view input);
Result<> FuzzQuantity(std::string_view input);
Result<> FuzzSelector(std::string_view input);
Result<> FuzzTime(std::string_view input);
Result<> FuzzTitus(std::string_view input);
Result<> FuzzWatch(std::string_view input);
Result<> FuzzYaml(std::string_view input);

struct Target {
  std::string_view name;
  Result<> (*run)(std::string_view input);
};

inline constexpr auto kTargets = std::to_array<Target>({
    {"admission", FuzzAdmission},
    {"cel", FuzzCel},
    {"duration", FuzzDuration},
    {"kubeconfig", FuzzKubeconfig},
    {"quantity", FuzzQuantity},
    {"selector", FuzzSelector},
    {"time", FuzzTime},
    {"titus", FuzzTitus},
    {"watch", FuzzWatch},
    {"yaml", FuzzYaml},
});

}  // namespace berth::fuzz
