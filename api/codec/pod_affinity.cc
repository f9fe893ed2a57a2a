#include "api/codec/pod_affinity.h"

#include <algorithm>

#include "api/codec/placement.h"

namespace berth::codec {
namespace {

// The API server folds these keys into the selector, but only some versions and never in files.
std::optional<api::LabelSelector> DecodePodSelector(Value json, const api::StringMap& own_labels) {
  using Operator = api::Requirement::Operator;
  std::optional<api::LabelSelector> selector = DecodeLabelSelector(json["labelSelector"]);
  if (!selector) return selector;
  for (const auto& [field, op] :
       {std::pair{"matchLabelKeys", Operator::kIn}, {"mismatchLabelKeys", Operator::kNotIn}}) {
    for (const std::string& key : json[field].Strings()) {
      const std::string* value = api::Find(own_labels, key);
      if (value == nullptr) continue;
      api::Requirement requirement{key, op, {*value}};
      if (std::ranges::count(selector->requirements, requirement) == 0) {
        selector->requirements.push_back(std::move(requirement));
      }
    }
  }
  return selector;
}

}  // namespace

std::vector<api::AffinityTerm> DecodeAffinityTerms(Value affinity, const api::ObjectMeta& pod) {
  std::vector<api::AffinityTerm> terms;
  const auto add = [&](Value json, bool anti, int64_t weight) {
    api::AffinityTerm term{.anti = anti,
                           .weight = weight,
                           .topology_key = json["topologyKey"].String(),
                           .selector = DecodePodSelector(json, pod.labels),
                           .namespaces = json["namespaces"].Strings(),
                           .namespace_selector = DecodeLabelSelector(json["namespaceSelector"])};
    if (term.namespaces.empty() && !term.namespace_selector) term.namespaces = {pod.ns};
    terms.push_back(std::move(term));
  };
  for (const bool anti : {false, true}) {
    const Value side = affinity[anti ? "podAntiAffinity" : "podAffinity"];
    for (const Value json : side["requiredDuringSchedulingIgnoredDuringExecution"].Items()) {
      add(json, anti, 0);
    }
    for (const Value json : side["preferredDuringSchedulingIgnoredDuringExecution"].Items()) {
      add(json["podAffinityTerm"], anti, json["weight"].Required().IntegerIn(1, 100, 1));
    }
  }
  return terms;
}

std::vector<api::SpreadConstraint> DecodeSpreadConstraints(Value constraints,
                                                           const api::ObjectMeta& pod) {
  return constraints.Map([&](Value json) {
    return api::SpreadConstraint{.topology_key = json["topologyKey"].String(),
                                 .max_skew = json["maxSkew"].Integer(1),
                                 .required = json["whenUnsatisfiable"].View() == "DoNotSchedule",
                                 .min_domains = json["minDomains"].Integer(1),
                                 .honors_affinity = json["nodeAffinityPolicy"].View() != "Ignore",
                                 .honors_taints = json["nodeTaintsPolicy"].View() == "Honor",
                                 .selector = DecodePodSelector(json, pod.labels)};
  });
}

}  // namespace berth::codec
