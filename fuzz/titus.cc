#include "api/codec/titus.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "fuzz/promises.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

struct TitusReading {
  nlohmann::json values;
  api::FieldErrors errors;
};

TitusReading ReadTitusPod(const nlohmann::ordered_json& annotations) {
  codec::Document document(codec::Document::Mode::kStrict);
  const std::string pod = fmt::format(
      R"({{"metadata": {{"annotations": {}}}, "spec": {{"containers": [{{"name": "main"}}]}}}})",
      annotations.dump());
  nlohmann::json values = codec::DecodeTitus(document.Parse(pod).value());
  return {std::move(values), document.errors()};
}

}  // namespace

// The input is lines of KEY=VALUE. Their order makes no difference, and every error names one.
Result<> FuzzTitus(std::string_view input) {
  // Broken UTF-8 is replaced, as in any request.
  const auto text = nlohmann::json::parse(codec::DumpString(input)).get<std::string>();
  auto forwards = nlohmann::ordered_json::object();
  for (const std::string_view line : Split(text, '\n')) {
    const std::string_view key = line.substr(0, line.find('='));
    forwards[std::string(key)] = line.substr(std::min(key.size() + 1, line.size()));
  }
  auto backwards = nlohmann::ordered_json::object();
  for (auto it = forwards.rbegin(); it != forwards.rend(); ++it) backwards[it.key()] = it.value();

  const TitusReading one = ReadTitusPod(forwards);
  const TitusReading other = ReadTitusPod(backwards);
  if (one.values != other.values || one.errors.size() != other.errors.size()) {
    return Fail("the order matters: {} or {}", one.values.dump(), other.values.dump());
  }
  for (const api::FieldError& error : one.errors) {
    if (!error.path.starts_with("metadata.annotations[")) {
      return Fail("{} names no annotation", Quote(error.ToString()));
    }
    if (Result<> shown = CheckPrintable(error.ToString()); !shown) return shown;
  }
  return {};
}

}  // namespace berth::fuzz
