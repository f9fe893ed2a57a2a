#pragma once

#include <ostream>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace berth::cli {

// Whether the value of -o asks for output that programs read.
inline bool IsStructured(std::string_view format) { return format == "json" || format == "yaml"; }

void PrintStructured(const nlohmann::ordered_json& value, std::string_view format,
                     std::ostream& out);

}  // namespace berth::cli
