#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace berth::cel {

// A version by semver.org 2.0.0, without its build metadata, which no comparison reads.
struct Version {
  static std::optional<Version> Parse(std::string_view text);
  // Also takes a leading "v", leading zeros, and a missing minor or patch number.
  static std::optional<Version> ParseLoosely(std::string_view text);

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version&) const = default;

  std::array<uint64_t, 3> numbers{};
  std::string prerelease;
};

}  // namespace berth::cel
