#include "scheduler/ledger/node_matcher.h"

#include <algorithm>

namespace berth::scheduler {

NodeMatcher::NodeMatcher(const NodeTable& nodes, const api::NodeSelector& selector) {
  AddTerms(nodes, selector);
}

NodeMatcher::NodeMatcher(const NodeTable& nodes, const api::Placement& placement) {
  for (const auto& [key, value] : placement.node_selector) {
    always_.push_back(CompileLabelTest(nodes, {.key = key, .values = {value}}));
  }
  if (placement.node_affinity.required) {
    AddTerms(nodes, *placement.node_affinity.required);
  } else {
    any_of_.emplace_back();
  }
}

bool NodeMatcher::Matches(NodeIndex node) const {
  const auto holds = [node](const Term& term) {
    return std::ranges::all_of(term, [node](const Test& test) {
      return test.accepted[test.value_ids != nullptr ? test.value_ids[node] : node] != 0;
    });
  };
  return holds(always_) && std::ranges::any_of(any_of_, holds);
}

NodeMatcher::Test NodeMatcher::CompileLabelTest(const NodeTable& nodes,
                                                const api::Requirement& requirement) {
  const LabelColumn& column = nodes.Label(requirement.key);
  return {column.ids.data(),
          column.Map([&](const std::string* value) { return requirement.Accepts(value); })};
}

NodeMatcher::Test NodeMatcher::CompileNameTest(const NodeTable& nodes,
                                               const api::Requirement& requirement) {
  const bool wanted = requirement.op == api::Requirement::Operator::kIn;
  Test test{nullptr, std::vector<uint8_t>(nodes.rows(), !wanted)};
  for (const std::string& name : requirement.values) {
    if (const std::optional<NodeIndex> node = nodes.Find(name)) test.accepted[*node] = wanted;
  }
  return test;
}

void NodeMatcher::AddTerms(const NodeTable& nodes, const api::NodeSelector& selector) {
  for (const api::NodeSelectorTerm& term : selector) {
    Term tests;
    for (const api::Requirement& label : term.labels)
      tests.push_back(CompileLabelTest(nodes, label));
    for (const api::Requirement& field : term.fields)
      tests.push_back(CompileNameTest(nodes, field));
    if (!tests.empty()) any_of_.push_back(std::move(tests));
  }
}

}  // namespace berth::scheduler
