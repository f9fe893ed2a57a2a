#pragma once

// What several of Berth's kinds declare alike.

#include "api/codec/fields.h"

namespace berth::codec {

inline constexpr Fields::Column kAgeColumn{"Age", ".metadata.creationTimestamp", "date"};
inline constexpr Fields::Column kReadyColumn{"Ready",
                                             R"(.status.conditions[?(@.type=="Ready")].status)"};
inline constexpr Fields::Column kReasonColumn{"Reason",
                                              R"(.status.conditions[?(@.type=="Ready")].reason)"};
inline constexpr Fields::Column kMessageColumn{
    "Message", R"(.status.conditions[?(@.type=="Ready")].message)", "string", true};

void CheckLabel(std::string_view key, Value value);
void CheckAnnotationKey(std::string_view key, Value value);
void CheckNotNegative(Value duration);

inline constexpr Rules kObjectName{.min = 1, .max = 253, .name = api::CheckDnsSubdomain};
inline constexpr Rules kLabelKey{.min = 1, .max = 317, .name = api::CheckQualifiedName};
inline constexpr Rules kQuantity{
    .pattern = R"(^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$)"};
inline constexpr Rules kSpan{
    .max = 64,
    .pattern = "^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+)$",
    .mismatch = "must be a duration such as 90s, 1h30m or 7d",
    .check = CheckNotNegative};
inline constexpr Rules kAsString{.type = "string"};

void Describe(Fields& fields, api::Condition& condition);
void DescribeConditions(Fields& fields, std::string_view doc, api::Conditions& conditions);
void DescribeObservedGeneration(Fields& fields, int64_t& generation);

}  // namespace berth::codec
