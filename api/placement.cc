#include "api/placement.h"

#include <algorithm>

#include "base/text.h"

namespace berth::api {
namespace {

bool ToleratesValue(const Toleration& toleration, const std::string& value) {
  if (!toleration.value) return true;
  if (toleration.comparison == Toleration::Comparison::kEqual) return *toleration.value == value;
  const std::optional<int64_t> bound = ParseTaintNumber(*toleration.value);
  const std::optional<int64_t> number = ParseTaintNumber(value);
  if (!bound || !number) return false;
  return toleration.comparison == Toleration::Comparison::kLess ? *number < *bound
                                                                : *number > *bound;
}

}  // namespace

std::optional<int64_t> ParseTaintNumber(std::string_view value) {
  const std::optional<int64_t> number = ParseInteger(value);
  return number && std::to_string(*number) == value ? number : std::nullopt;
}

bool Placement::Tolerates(const Taint& taint) const {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    return (toleration.effect == TaintEffect::kAny || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           ToleratesValue(toleration, taint.value);
  });
}

bool Placement::IsRepelledBy(std::span<const Taint> taints) const {
  return std::ranges::any_of(taints, [&](const Taint& taint) {
    return taint.effect != TaintEffect::kPreferNoSchedule && !Tolerates(taint);
  });
}

bool Placement::Selects(const ObjectMeta& node) const {
  return std::ranges::includes(node.labels, node_selector) &&
         (!node_affinity.required || Matches(*node_affinity.required, node));
}

void Placement::Require(const NodeSelector& more) {
  std::optional<NodeSelector>& required = node_affinity.required;
  if (!required) {
    required = more;
    return;
  }
  NodeSelector both;
  for (const NodeSelectorTerm& first : *required) {
    for (const NodeSelectorTerm& second : more) {
      if (first == NodeSelectorTerm() || second == NodeSelectorTerm()) continue;
      NodeSelectorTerm& term = both.emplace_back(first);
      std::ranges::copy(second.labels, std::back_inserter(term.labels));
      std::ranges::copy(second.fields, std::back_inserter(term.fields));
    }
  }
  required = std::move(both);
}

bool Matches(const NodeSelector& selector, const ObjectMeta& node) {
  const auto label_holds = [&](const Requirement& it) {
    return it.Accepts(Find(node.labels, it.key));
  };
  const auto field_holds = [&](const Requirement& it) { return it.Accepts(&node.name); };
  return std::ranges::any_of(selector, [&](const NodeSelectorTerm& term) {
    return !(term.labels.empty() && term.fields.empty()) &&
           std::ranges::all_of(term.labels, label_holds) &&
           std::ranges::all_of(term.fields, field_holds);
  });
}

}  // namespace berth::api
