#include "api/meta.h"

#include <algorithm>

#include "base/text.h"

namespace berth::api {
namespace {

bool IsLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool IsLetterOrDigit(char c) { return IsLowerOrDigit(c) || (c >= 'A' && c <= 'Z'); }

// Whether `word` starts and ends with a plain character, and has only those and `inner` between.
bool IsWord(std::string_view word, bool (*plain)(char), std::string_view inner) {
  return !word.empty() && plain(word.front()) && plain(word.back()) &&
         std::ranges::all_of(word, [&](char c) { return plain(c) || inner.find(c) != inner.npos; });
}

bool IsDnsWord(std::string_view word) { return IsWord(word, IsLowerOrDigit, "-"); }
bool IsLabelWord(std::string_view word) {
  return word.size() <= 63 && IsWord(word, IsLetterOrDigit, "-_.");
}

}  // namespace

std::optional<std::string_view> CheckDnsLabel(std::string_view name) {
  if (name.size() <= 63 && IsDnsWord(name)) return std::nullopt;
  return "must be at most 63 lower-case letters, digits and inner '-'";
}

std::optional<std::string_view> CheckDnsSubdomain(std::string_view name) {
  if (name.size() <= 253 && std::ranges::all_of(Split(name, '.'), IsDnsWord)) return std::nullopt;
  return "must be at most 253 lower-case letters, digits and inner '-' or '.'";
}

std::optional<std::string_view> CheckQualifiedName(std::string_view name) {
  const size_t slash = name.find('/');
  const bool good_prefix = slash == name.npos || !CheckDnsSubdomain(name.substr(0, slash));
  if (good_prefix && IsLabelWord(slash == name.npos ? name : name.substr(slash + 1))) {
    return std::nullopt;
  }
  return "must be at most 63 letters, digits and inner '-', '_' or '.', after an optional "
         "prefix such as example.com/";
}

std::optional<std::string_view> CheckLabelValue(std::string_view value) {
  if (value.empty() || IsLabelWord(value)) return std::nullopt;
  return "must be at most 63 letters, digits and inner '-', '_' or '.'";
}

std::string DerivedName(std::string_view stem, std::string_view identity) {
  std::string name(stem.substr(0, 52));
  std::ranges::replace(name, '.', '-');
  return name + "-" + ShortHash(identity);
}

}  // namespace berth::api
