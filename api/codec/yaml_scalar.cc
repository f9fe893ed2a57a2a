#include "api/codec/yaml_scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

namespace berth::codec {
namespace {

constexpr auto kYamlNulls = std::to_array<std::string_view>({"", "~", "null", "Null", "NULL"});
constexpr auto kYamlTruths = std::to_array<std::string_view>(
    {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"});
constexpr auto kYamlFalsehoods = std::to_array<std::string_view>(
    {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"});

std::optional<nlohmann::json> YamlInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int base = text.starts_with('0') ? 8 : 10;
  for (const auto& [letter, its_base] : {std::pair{'x', 16}, {'o', 8}, {'b', 2}}) {
    if (text.size() < 2 || text[0] != '0' || (text[1] | ' ') != letter) continue;
    base = its_base;
    text.remove_prefix(2);
    break;
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if (!negative) return nlohmann::json(value);
  if (value > uint64_t{1} << 63) return std::nullopt;
  return nlohmann::json(static_cast<int64_t>(-value));
}

std::optional<nlohmann::json> YamlNumber(std::string text) {
  static const RE2 kFloat(R"([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)");
  std::erase(text, '_');
  if (auto integer = YamlInteger(text)) return integer;
  if (!RE2::FullMatch(text, kFloat)) return std::nullopt;
  const double value = std::strtod(text.c_str(), nullptr);
  if (!std::isfinite(value)) return std::nullopt;
  const bool whole = value == std::trunc(value) && std::abs(value) < 9e18;
  return whole ? nlohmann::json(static_cast<int64_t>(value)) : nlohmann::json(value);
}

}  // namespace

nlohmann::json TypedYamlScalar(std::string text) {
  const auto is_among = [&](const auto& words) { return std::ranges::count(words, text) != 0; };
  if (is_among(kYamlNulls)) return nullptr;
  if (is_among(kYamlTruths)) return true;
  if (is_among(kYamlFalsehoods)) return false;
  if (std::string_view("+-.0123456789").find(text[0]) != std::string_view::npos) {
    if (auto number = YamlNumber(text)) return std::move(*number);
  }
  return text;
}

}  // namespace berth::codec
