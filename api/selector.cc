#include "api/selector.h"

#include <algorithm>

#include "base/text.h"

namespace berth::api {

bool Requirement::Accepts(const std::string* value) const {
  if (value == nullptr) return op == Operator::kNotIn || op == Operator::kDoesNotExist;
  switch (op) {
    case Operator::kIn:
      return std::ranges::find(values, *value) != values.end();
    case Operator::kNotIn:
      return std::ranges::find(values, *value) == values.end();
    case Operator::kExists:
      return true;
    case Operator::kDoesNotExist:
      return false;
    case Operator::kGt:
    case Operator::kLt:
      break;
  }
  const auto number = ParseInteger(*value);
  const auto bound = values.size() == 1 ? ParseInteger(values[0]) : std::nullopt;
  return number && bound && (op == Operator::kGt ? *number > *bound : *number < *bound);
}

LabelSelector LabelSelector::Exactly(const StringMap& labels) {
  LabelSelector selector;
  for (const auto& [key, value] : labels) {
    selector.requirements.push_back({.key = key, .values = {value}});
  }
  return selector;
}

bool LabelSelector::Matches(const StringMap& labels) const {
  return std::ranges::all_of(requirements, [&](const Requirement& requirement) {
    return requirement.Accepts(Find(labels, requirement.key));
  });
}

}  // namespace berth::api
