#include "api/codec/yaml.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "api/codec/meta.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using Json = nlohmann::json;

std::optional<int64_t> YamlInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int base = text.starts_with('0') ? 8 : 10;
  for (const auto& [prefix, its_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if (!text.starts_with(prefix)) continue;
    base = its_base;
    text.remove_prefix(2);
    break;
  }
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) return std::nullopt;
  return negative ? -value : value;
}

std::optional<Json> YamlNumber(std::string text) {
  static const RE2 kFloat(R"([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)");
  if (text.find_first_of("+-.0123456789") != 0) return std::nullopt;
  std::erase(text, '_');
  if (const auto integer = YamlInteger(text)) return Json(*integer);
  if (!RE2::FullMatch(text, kFloat)) return std::nullopt;
  const double value = std::strtod(text.c_str(), nullptr);
  if (!std::isfinite(value)) return std::nullopt;
  const bool whole = value == std::trunc(value) && std::abs(value) < 9e18;
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

// yaml-cpp leaves scalars untyped. Only unquoted ones can be anything but strings.
Json YamlScalar(const YAML::Node& node) {
  static const RE2 kTrue("y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON");
  static const RE2 kFalse("n|N|no|No|NO|false|False|FALSE|off|Off|OFF");
  const std::string& text = node.Scalar();
  if (node.Tag() == "!" || node.Tag() == "tag:yaml.org,2002:str") return text;
  if (RE2::FullMatch(text, kTrue)) return true;
  if (RE2::FullMatch(text, kFalse)) return false;
  return YamlNumber(text).value_or(Json(text));
}

// Converts one file. Like yaml-cpp itself, it throws; YamlToJson catches both.
class YamlConverter {
 public:
  // Aliases may make the result ten times the size of the file, plus 4 MiB.
  explicit YamlConverter(size_t file_size) : budget_(10 * file_size + (4 << 20)) {}

  Json Convert(const YAML::Node& node, int depth = 0) {
    constexpr int kMaxDepth = 200;
    if (depth > kMaxDepth) throw YAML::Exception(node.Mark(), "nested over 200 levels deep");
    const size_t cost = 8 + (node.IsScalar() ? node.Scalar().size() : 0);
    if (cost > budget_) throw YAML::Exception(node.Mark(), "aliases expand too far");
    budget_ -= cost;

    if (node.IsScalar()) return YamlScalar(node);
    if (node.IsMap()) return ConvertMap(node, depth + 1);
    if (!node.IsSequence()) return nullptr;
    Json items = Json::array();
    for (const YAML::Node& item : node) items.push_back(Convert(item, depth + 1));
    return items;
  }

 private:
  Json ConvertMap(const YAML::Node& node, int depth) {
    Json map = Json::object();
    Json merged = Json::array();
    for (const auto& entry : node) {
      const YAML::Mark mark = entry.first.Mark();
      if (!entry.first.IsScalar()) throw YAML::Exception(mark, "a key must be plain text");
      const Json key = Convert(entry.first, depth);
      Json value = Convert(entry.second, depth);
      if (key == "<<" && entry.first.Tag() == "?") {
        for (Json& source : value.is_array() ? value : Json::array({value})) {
          if (!source.is_object()) throw YAML::Exception(mark, "<< can only merge maps");
          merged.push_back(std::move(source));
        }
        continue;
      }
      const std::string name = key.is_string() ? key.get<std::string>() : key.dump();
      if (!map.emplace(name, std::move(value)).second) {
        throw YAML::Exception(mark, fmt::format("the key {} is repeated", Quote(name)));
      }
    }
    // Inserting never overwrites: the map's own keys win, then the earlier source's.
    for (const Json& source : merged) map.insert(source.begin(), source.end());
    return map;
  }

  size_t budget_;
};

}  // namespace

Result<std::vector<YamlDocument>> YamlToJson(std::string_view text) {
  try {
    std::vector<YamlDocument> documents;
    YamlConverter converter(text.size());
    for (const YAML::Node& root : YAML::LoadAll(std::string(text))) {
      if (!root.IsNull())
        documents.push_back({root.Mark().line + 1, Dump(converter.Convert(root))});
    }
    return documents;
  } catch (const YAML::Exception& error) {
    return Fail("line {}: not valid YAML: {}", error.mark.line + 1, Printable(error.msg));
  }
}

}  // namespace berth::codec
