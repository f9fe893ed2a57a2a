#include "api/codec/yaml.h"

#include <nlohmann/json.hpp>

#include "api/codec/object_file.h"
#include "fuzz/promises.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

std::vector<std::string> JsonOfDocuments(std::string_view text) {
  std::vector<std::string> jsons;
  for (auto& document : codec::YamlToJson(text).value_or(std::vector<codec::YamlDocument>())) {
    jsons.push_back(std::move(document.json));
  }
  return jsons;
}

// As Windows PowerShell's `>` saves ASCII text.
std::string AsFromPowerShell(std::string_view text) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : text) {
    if (letter == '\n') bytes += {'\r', '\0'};
    bytes += {letter, '\0'};
  }
  return bytes;
}

bool IsPlainAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
}

}  // namespace

// An error has a line. Otherwise each document is JSON, which as YAML means the same. Saving the
// file on Windows changes nothing.
Result<> FuzzYaml(std::string_view input) {
  (void)codec::ForEachObject(input, [](const codec::FiledObject& object) { object.Json(); });
  const auto documents = codec::YamlToJson(input);
  if (!documents) {
    if (!documents.error().message.starts_with("line ")) return Fail("the error has no line");
    return CheckPrintable(documents.error().message);
  }

  std::vector<std::string> jsons;
  for (const auto& [line, json] : *documents) {
    jsons.push_back(json);
    const auto value = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
    if (value.is_discarded() || !codec::Document().Parse(json)) {
      return Fail("{} is not JSON", Quote(json));
    }
    // YAML takes a few characters beyond ASCII for the end of a line, even in quotes.
    if (!value.is_object() || !IsPlainAscii(json)) continue;
    const std::vector<std::string> again = JsonOfDocuments(json);
    if (again.size() != 1 || nlohmann::json::parse(again[0]) != value) {
      return Fail("{} reads back as another", Quote(json));
    }
  }
  if (IsPlainAscii(input) && JsonOfDocuments(AsFromPowerShell(input)) != jsons) {
    return Fail("it means something else in UTF-16 with CRLF");
  }
  return {};
}

}  // namespace berth::fuzz
