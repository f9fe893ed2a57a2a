#include "api/codec/scheduler_profile.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"

namespace berth::codec {

template <>
api::SchedulerProfile Decode(Value object) {
  const Value status = object["status"];
  return {.meta = DecodeMeta(object["metadata"]),
          .spec = object["spec"] ? object["spec"].Json() : "{}",
          .status = {.observed_generation = status["observedGeneration"].Integer(),
                     .conditions = DecodeConditions(status["conditions"]),
                     .running_spec = status["runningSpec"].String()}};
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta,
                               const api::SchedulerProfile::Status& status) {
  nlohmann::json json = {{"observedGeneration", status.observed_generation},
                         {"conditions", Encode(status.conditions)}};
  if (!status.running_spec.empty()) json["runningSpec"] = status.running_spec;
  return EncodeStatusUpdate(api::SchedulerProfile::kKind, meta, json);
}

}  // namespace berth::codec
