#include "api/placement.h"

#include <algorithm>

namespace berth::api {

bool Placement::Tolerates(const Taint& taint) const {
  return std::ranges::any_of(tolerations, [&](const Toleration& toleration) {
    return (toleration.effect == TaintEffect::kAny || toleration.effect == taint.effect) &&
           (toleration.key.empty() || toleration.key == taint.key) &&
           (!toleration.value || *toleration.value == taint.value);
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
