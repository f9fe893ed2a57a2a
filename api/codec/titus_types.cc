#include "api/codec/titus_types.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "api/bandwidth.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::codec::titus {
namespace {

bool IsAmong(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

Parsed Either(std::string_view text, std::string_view one, std::string_view other) {
  if (text == one || text == other) return Text(text);
  return Fail("must be {} or {}", Quote(one), Quote(other));
}

template <typename Integer>
Parsed WholeNumber(std::string_view text) {
  using Limits = std::numeric_limits<Integer>;
  if (Limits::is_signed && text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end()) return nlohmann::json(value);
  return Fail("must be a whole number from {} to {}", Limits::min(), Limits::max());
}

}  // namespace

Parsed Text(std::string_view text) { return nlohmann::json(text); }

Parsed List(std::string_view text) {
  std::vector<std::string_view> items = Split(text, ',');
  std::ranges::transform(items, items.begin(), Trim);
  return nlohmann::json(items);
}

Parsed Boolean(std::string_view text) {
  if (IsAmong(text, {"1", "t", "T", "true", "True", "TRUE"})) return nlohmann::json(true);
  if (IsAmong(text, {"0", "f", "F", "false", "False", "FALSE"})) return nlohmann::json(false);
  return Fail("must be true or false");
}

Parsed Int32(std::string_view text) { return WholeNumber<int32_t>(text); }
Parsed Uint32(std::string_view text) { return WholeNumber<uint32_t>(text); }
Parsed Uint64(std::string_view text) { return WholeNumber<uint64_t>(text); }

Parsed Seconds(std::string_view text) {
  const Result<Duration> duration = api::ParseGoDuration(text);
  if (!duration) return Fail(duration.error());
  return nlohmann::json(std::chrono::duration<double>(*duration).count());
}

Parsed BitRate(std::string_view text) {
  const Result<int64_t> rate = api::ParseBandwidth(text);
  if (!rate) return Fail(rate.error());
  return nlohmann::json(*rate);
}

Parsed Regexp(std::string_view text) {
  // RE2 bounds what it compiles but not what it parses, and each \pL takes kilobytes.
  if (text.size() > 4096) return Fail("must be at most 4096 bytes long");
  const RE2 pattern(std::string(text), RE2::Quiet);
  if (pattern.ok()) return Text(text);
  return Fail("must be an RE2 regular expression: {}", Printable(Truncate(pattern.error(), 80)));
}

Parsed Image(std::string_view text) {
  static const RE2 kReference(
      R"(([a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?(:[0-9]+)?/)?)"  // The registry.
      R"([a-z0-9]+(([._/]|__|-+)[a-z0-9]+)*)"                     // The repository.
      R"((:\w[\w.-]{0,127}|(:\w[\w.-]{0,127})?@[a-z][a-z0-9+._-]*:[0-9a-fA-F]{32,}))");
  if (RE2::FullMatch(std::string(text), kReference)) return Text(text);
  return Fail("must be an image with a tag or a digest, such as team/proxy:1.2");
}

Parsed HostnameStyle(std::string_view text) { return Either(text, "ec2", ""); }
Parsed SchedPolicy(std::string_view text) { return Either(text, "batch", "idle"); }
Parsed Spreading(std::string_view text) { return Either(text, "pack", "spread"); }
Parsed Latency(std::string_view text) { return Either(text, "fast", "delay"); }

void Read(Value annotation, Type type, nlohmann::json& out, std::string_view field) {
  if (!annotation.IsString()) return;
  if (Parsed parsed = type(annotation.View())) {
    out[std::string(field)] = std::move(*parsed);
  } else {
    annotation.Invalid(parsed.error().message);
  }
}

}  // namespace berth::codec::titus
