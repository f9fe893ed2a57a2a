#pragma once

// The types of Titus's annotations. Each parses a text, or fails with the rule that it breaks.

#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "base/result.h"

namespace berth::codec::titus {

using Parsed = Result<nlohmann::json>;
using Type = Parsed (*)(std::string_view text);

Parsed Text(std::string_view text);
Parsed List(std::string_view text);
Parsed Boolean(std::string_view text);
Parsed Int32(std::string_view text);
Parsed Uint32(std::string_view text);
Parsed Uint64(std::string_view text);
Parsed Seconds(std::string_view text);  // From a duration.
Parsed BitRate(std::string_view text);
Parsed Regexp(std::string_view text);
Parsed Image(std::string_view text);
Parsed HostnameStyle(std::string_view text);
Parsed SchedPolicy(std::string_view text);
Parsed Spreading(std::string_view text);
Parsed Latency(std::string_view text);

// Sets `out[field]`, unless the annotation is absent or, which is recorded, invalid.
void Read(Value annotation, Type type, nlohmann::json& out, std::string_view field);

}  // namespace berth::codec::titus
