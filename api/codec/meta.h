#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "api/condition.h"
#include "api/meta.h"

namespace berth::codec {

api::ObjectMeta DecodeMeta(Value metadata);
api::Conditions DecodeConditions(Value conditions);

nlohmann::json Encode(const api::Conditions& conditions);
nlohmann::json Encode(const api::ResourceList& list);

// Compact text. Broken UTF-8 is replaced, where dump() would throw.
std::string Dump(const nlohmann::json& json);

// The same for one string, to fill in a template. That is several times quicker than building and
// dumping a tree, which tells for the bodies that every pod needs.
std::string DumpString(std::string_view text);

}  // namespace berth::codec
