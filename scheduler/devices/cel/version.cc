#include "scheduler/devices/cel/version.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "base/text.h"

namespace berth::cel {
namespace {

bool IsDigits(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

std::optional<uint64_t> ParseVersionNumber(std::string_view text) {
  uint64_t number = 0;
  if (!IsDigits(text) || (text.size() > 1 && text[0] == '0')) return std::nullopt;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

bool IsBuildPart(std::string_view part) {
  return !part.empty() &&
         std::ranges::all_of(part, [](char it) { return absl::ascii_isalnum(it) || it == '-'; });
}

bool IsPrereleasePart(std::string_view part) {
  return IsBuildPart(part) && (!IsDigits(part) || ParseVersionNumber(part));
}

// Numbers come before words. With no leading zeros, the longer number is the greater.
std::strong_ordering ComparePrereleaseParts(std::string_view a, std::string_view b) {
  if (IsDigits(a) != IsDigits(b)) return IsDigits(b) <=> IsDigits(a);
  if (IsDigits(a) && a.size() != b.size()) return a.size() <=> b.size();
  return a <=> b;
}

}  // namespace

std::optional<Version> Version::Parse(std::string_view text) {
  Version version;
  if (const size_t plus = text.find('+'); plus != std::string_view::npos) {
    if (!std::ranges::all_of(Split(text.substr(plus + 1), '.'), IsBuildPart)) return std::nullopt;
    text = text.substr(0, plus);
  }
  if (const size_t dash = text.find('-'); dash != std::string_view::npos) {
    version.prerelease = text.substr(dash + 1);
    if (!std::ranges::all_of(Split(version.prerelease, '.'), IsPrereleasePart)) return std::nullopt;
    text = text.substr(0, dash);
  }
  const std::vector<std::string_view> parts = Split(text, '.');
  if (parts.size() != version.numbers.size()) return std::nullopt;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<uint64_t> number = ParseVersionNumber(parts[i]);
    if (!number) return std::nullopt;
    version.numbers[i] = *number;
  }
  return version;
}

std::optional<Version> Version::ParseLoosely(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  std::vector<std::string> parts = absl::StrSplit(std::string(text), absl::MaxSplits('.', 2));
  for (std::string& part : parts) {
    if (part.size() < 2) continue;
    part.erase(0, part.find_first_not_of('0'));
    if (!absl::ascii_isdigit(part[0])) part.insert(0, "0");
  }
  if (parts.size() < 3 && !IsDigits(parts.back())) return std::nullopt;
  parts.resize(3, "0");
  return Parse(Join(parts, "."));
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  if (numbers != other.numbers) return numbers <=> other.numbers;
  if (prerelease.empty() || other.prerelease.empty())
    return prerelease.empty() <=> other.prerelease.empty();
  const std::vector<std::string_view> ours = Split(prerelease, '.');
  const std::vector<std::string_view> theirs = Split(other.prerelease, '.');
  return std::lexicographical_compare_three_way(ours.begin(), ours.end(), theirs.begin(),
                                                theirs.end(), ComparePrereleaseParts);
}

}  // namespace berth::cel
