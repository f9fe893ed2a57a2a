#include "scheduler/config/args_decoder.h"

#include "api/codec/placement.h"
#include "scheduler/config/go_duration.h"

namespace berth::scheduler {

codec::Value ArgsDecoder::Take(Field field) {
  ++described_;
  known_.push_back(field.name);
  return json_[field.name];
}

void ArgsDecoder::Bool(Field field, bool& value) { value = Take(field).Bool(value); }

void ArgsDecoder::Integer(Field field, int64_t& value, Range range) {
  value = Take(field).IntegerIn(range.min, range.max, value);
}

void ArgsDecoder::Quantity(Field field, int64_t& units, Range range) {
  const codec::Value json = Take(field);
  const std::optional<api::Quantity> quantity = json.Quantity();
  if (!quantity) return;
  if (quantity->Units() >= range.min && quantity->Units() <= range.max) {
    units = quantity->Units();
  } else {
    json.Invalid(fmt::format("must be from {} to {}",
                             api::Quantity::FromUnits(range.min).ToString(),
                             api::Quantity::FromUnits(range.max).ToString()));
  }
}

void ArgsDecoder::Duration(Field field, berth::Duration& value) {
  const codec::Value json = Take(field);
  value = GoDurationIn(json).value_or(value);
  if (value < berth::Duration::zero()) json.Invalid("must not be negative");
}

void ArgsDecoder::Name(Field field, std::string& value, NameRule rule) {
  const codec::Value json = Take(field);
  if (json || value.empty()) value = json.Required().Name(rule);
}

void ArgsDecoder::Names(Field field, std::vector<std::string>& values, NameRule rule) {
  values = Take(field).Map([&](codec::Value item) { return item.Name(rule); });
}

void ArgsDecoder::Choice(Field field, std::string& value, std::vector<std::string_view> choices) {
  if (const codec::Value json = Take(field)) value = choices[json.IndexIn(choices)];
}

void ArgsDecoder::NodeAffinity(Field field, api::NodeAffinity& value) {
  value = codec::DecodeNodeAffinity(Take(field));
}

void ArgsDecoder::Forbid(std::string_view field, std::string_view why) {
  const codec::Value json = Take({field});
  if (json && json.Json() != "[]") json.Reject(fmt::format("Forbidden: {}", why));
}

void ArgsDecoder::Require(std::string_view field, bool holds, std::string_view rule) {
  // After an error some field has its default in place of what the user meant.
  if (holds || !IsValid()) return;
  if (const codec::Value json = json_[field]) {
    json.Invalid(rule);
  } else {
    json.Reject(fmt::format("Required value: {}", rule));
  }
}

void ArgsDecoder::VisitObject(Field field, const std::function<void(ArgsVisitor&)>& describe) {
  if (const codec::Value json = Take(field)) {
    ArgsDecoder inner(json);
    describe(inner);
    inner.Finish();
  }
}

void ArgsDecoder::VisitList(Field field, const ListAccess& list) {
  const std::vector<codec::Value> items = Take(field).Items();
  if (items.empty()) return;
  list.reset(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    ArgsDecoder inner(items[i]);
    list.describe(i, inner);
    inner.Finish();
  }
}

}  // namespace berth::scheduler
