#include "api/codec/common_fields.h"

namespace berth::codec {

void CheckLabel(std::string_view key, Value value) {
  if (const auto rule = api::CheckQualifiedName(key))
    value.Reject(fmt::format("Invalid key: {}", *rule));
  value.Name(api::CheckLabelValue);
}

void CheckNotNegative(Value duration) {
  if (duration.Duration().value_or(Duration()) < Duration())
    duration.Invalid("must not be negative");
}

void Describe(Fields& fields, api::Condition& condition) {
  static constexpr std::string_view kStates[] = {"True", "False", "Unknown"};
  fields.Required("type", "The aspect that this condition reports on.", condition.type,
                  {.max = 316});
  fields.Required("status", "Whether the condition holds.", condition.status, {.choices = kStates});
  fields.Optional("observedGeneration", "The generation of the spec that the condition is about.",
                  condition.observed_generation, {.min = 0, .int64 = true});
  fields.Required("lastTransitionTime", "When the status last changed.", condition.last_transition);
  fields.Required("reason", "The cause in one CamelCase word, for programs.", condition.reason,
                  {.min = 1, .max = 1024});
  fields.Required("message", "The cause in a sentence, for people.", condition.message,
                  {.max = 32768});
}

void DescribeConditions(Fields& fields, std::string_view doc, api::Conditions& conditions) {
  fields.Optional("conditions", doc, conditions, {.unique_by = "type", .written = true});
}

void DescribeObservedGeneration(Fields& fields, int64_t& generation) {
  fields.Optional("observedGeneration", "The generation of the spec that this status is about.",
                  generation, {.int64 = true});
}

void CheckAnnotationKey(std::string_view key, Value value) {
  if (const auto rule = api::CheckQualifiedName(key))
    value.Reject(fmt::format("Invalid key: {}", *rule));
}

}  // namespace berth::codec
