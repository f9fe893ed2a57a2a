#include "api/codec/meta.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/common_fields.h"

namespace berth::codec {

api::ObjectMeta DecodeMeta(Value metadata) {
  api::ObjectMeta meta{
      .ns = metadata["namespace"].String(),
      .name = metadata["name"].String(),
      .uid = metadata["uid"].String(),
      .resource_version = metadata["resourceVersion"].String(),
      .generation = metadata["generation"].Integer(),
      .created = metadata["creationTimestamp"].Time().value_or(Time()),
      .deleted = metadata["deletionTimestamp"].Time(),
      .labels = metadata["labels"].StringMap(),
      .finalizers = metadata["finalizers"].Strings(),
  };
  for (const auto& [key, value] : metadata["annotations"].Fields()) {
    if (key != "kubectl.kubernetes.io/last-applied-configuration") {
      meta.annotations.emplace(key, value.View());
    }
  }
  for (const Value owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Bool()) {
      meta.controller = {owner["kind"].String(), owner["name"].String(), owner["uid"].String()};
    }
  }
  return meta;
}

api::Conditions DecodeConditions(Value conditions) {
  return conditions.Map([](Value condition) {
    return api::Condition{
        .type = condition["type"].String(),
        .status = condition["status"].String(),
        .reason = condition["reason"].String(),
        .message = condition["message"].String(),
        .observed_generation = condition["observedGeneration"].Integer(),
        .last_transition = condition["lastTransitionTime"].Time().value_or(Time()),
    };
  });
}

nlohmann::json Encode(const api::Conditions& conditions) {
  api::Conditions copy = conditions;
  return Write(DeclarationOf(copy));
}

nlohmann::json Encode(const api::ResourceList& list) {
  auto json = nlohmann::json::object();
  for (const auto& [name, quantity] : list) json[name] = quantity.ToString();
  return json;
}

std::string Dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string DumpString(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return std::ranges::all_of(text, is_plain) ? fmt::format("\"{}\"", text) : Dump(text);
}

}  // namespace berth::codec
