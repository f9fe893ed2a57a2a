#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace berth::codec {

// What an unquoted scalar means to kubectl, which follows YAML 1.1: `no` is false, and 010 is 8.
nlohmann::json TypedYamlScalar(std::string text);

}  // namespace berth::codec
