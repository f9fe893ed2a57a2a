#include "api/codec/admissible_selector.h"

#include <algorithm>

#include "api/meta.h"

namespace berth::codec {
namespace {

// Nothing if no node could pass them.
std::optional<std::vector<api::Requirement>> AdmissibleLabelTests(
    const std::vector<api::Requirement>& tests) {
  using enum api::Requirement::Operator;
  std::vector<api::Requirement> kept;
  for (api::Requirement it : tests) {
    const bool has_lost_all =
        std::erase_if(it.values, api::CheckLabelValue) > 0 && it.values.empty();
    if (has_lost_all && (it.op == kIn || it.op == kLt)) return std::nullopt;
    if (has_lost_all && it.op == kGt) it.op = kExists;  // The bound was negative.
    if (!has_lost_all || it.op != kNotIn) kept.push_back(std::move(it));
  }
  return kept;
}

// Alternatives, of which any may hold.
std::vector<std::vector<api::Requirement>> AdmissibleNameTests(
    const std::vector<api::Requirement>& tests) {
  const auto wanted =
      std::ranges::find(tests, api::Requirement::Operator::kIn, &api::Requirement::op);
  std::vector<std::vector<api::Requirement>> alternatives;
  if (wanted == tests.end()) {
    std::vector<api::Requirement>& unwanted = alternatives.emplace_back();
    for (const api::Requirement& it : tests) {
      for (const std::string& name : it.values) {
        if (!api::CheckDnsSubdomain(name)) unwanted.push_back({it.key, it.op, {name}});
      }
    }
    return alternatives;
  }
  for (const std::string& name : wanted->values) {
    const auto accepts_it = [&](const api::Requirement& it) { return it.Accepts(&name); };
    if (!api::CheckDnsSubdomain(name) && std::ranges::all_of(tests, accepts_it))
      alternatives.push_back({{wanted->key, wanted->op, {name}}});
  }
  return alternatives;
}

}  // namespace

std::optional<api::NodeSelector> AdmissibleInAPod(const api::NodeSelector& selector) {
  api::NodeSelector terms;
  for (const api::NodeSelectorTerm& term : selector) {
    const auto labels = AdmissibleLabelTests(term.labels);
    if (!labels || term == api::NodeSelectorTerm()) continue;
    for (std::vector<api::Requirement>& names : AdmissibleNameTests(term.fields)) {
      if (labels->empty() && names.empty()) return std::nullopt;
      terms.push_back({*labels, std::move(names)});
    }
  }
  if (terms.empty()) terms.emplace_back();  // It matches no node.
  return terms;
}

}  // namespace berth::codec
