#include "cli/output/structured.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <yaml-cpp/emitter.h>

namespace berth::cli {
namespace {

std::string AsciiJson(const nlohmann::ordered_json& value, int indent) {
  return value.dump(indent, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

// yaml-cpp would leave "2" and "no" bare, and they would be read back as a number and a boolean.
void EmitText(const std::string& text, YAML::Emitter& yaml) {
  static const RE2 kPlain(R"([A-Za-z][\w./-]*|[0-9]+([kmMGTsh]|[KMGT]i))");
  static const RE2 kKeyword("(?i)y|yes|n|no|true|false|on|off|null");
  const bool plain = RE2::FullMatch(text, kPlain) && !RE2::FullMatch(text, kKeyword);
  yaml << (plain ? YAML::Auto : YAML::DoubleQuoted) << text;
}

void Emit(const nlohmann::ordered_json& value, YAML::Emitter& yaml) {
  if (value.is_structured() && value.empty()) yaml << YAML::Flow;
  if (value.is_object()) {
    yaml << YAML::BeginMap;
    for (const auto& [key, item] : value.items()) {
      EmitText(key, yaml);
      Emit(item, yaml);
    }
    yaml << YAML::EndMap;
  } else if (value.is_array()) {
    yaml << YAML::BeginSeq;
    for (const auto& item : value) Emit(item, yaml);
    yaml << YAML::EndSeq;
  } else if (value.is_string()) {
    EmitText(value.get<std::string>(), yaml);
  } else if (value.is_null()) {
    yaml << YAML::Null;
  } else {
    yaml << value.dump();
  }
}

}  // namespace

void PrintStructured(const nlohmann::ordered_json& value, std::string_view format,
                     std::ostream& out) {
  if (format == "json") {
    out << AsciiJson(value, 2) << '\n';
    return;
  }
  YAML::Emitter yaml(out);
  yaml.SetOutputCharset(YAML::EscapeNonAscii);
  Emit(value, yaml);
  out << '\n';
}

}  // namespace berth::cli
