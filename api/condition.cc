#include "api/condition.h"

#include <algorithm>

namespace berth::api {

const Condition* FindCondition(const Conditions& conditions, std::string_view type) {
  const auto found = std::ranges::find(conditions, type, &Condition::type);
  return found == conditions.end() ? nullptr : &*found;
}

void SetCondition(Conditions& conditions, Condition condition, Time now) {
  condition.last_transition = std::chrono::floor<std::chrono::seconds>(now);
  const auto old = std::ranges::find(conditions, condition.type, &Condition::type);
  if (old == conditions.end()) {
    conditions.push_back(std::move(condition));
    return;
  }
  if (old->status == condition.status) condition.last_transition = old->last_transition;
  *old = std::move(condition);
}

}  // namespace berth::api
