#pragma once

#include <optional>
#include <string>

#include "api/codec/value.h"
#include "api/home_tie.h"

namespace berth::codec {

api::HomeTie DecodeHomeTie(Value spec);

// It is the same for the pods of one template.
uint64_t DecodeShape(Value spec);

// As api::WhyPodStaysHome, but it names the field: "its volume data is of type hostPath".
std::optional<std::string> WhyPodStaysHome(Value pod);

// Whether this is the volume with which admission gives every pod its service account's token.
bool IsApiAccessVolume(std::string_view name);

}  // namespace berth::codec
