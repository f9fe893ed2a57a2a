#pragma once

#include <string_view>

#include "api/codec/value.h"
#include "api/codec/yaml.h"

namespace berth::codec {

// Decodes one YAML document strictly, as a user's file.
template <typename T>
T DecodeYaml(std::string_view yaml) {
  Document document(Document::Mode::kStrict);
  return Decode<T>(document.Parse(YamlToJson(yaml).value().at(0).json).value());
}

}  // namespace berth::codec
