#include "api/offload_rules.h"

#include <algorithm>

#include <fmt/core.h>

namespace berth::api {
namespace {

std::optional<std::string> WhyItCannotRunAbroad(const Pod& pod) {
  if (PodOptsOut(pod.meta.annotations))
    return fmt::format("it is annotated {}: Never", kOffloadKey);
  if (pod.meta.labels.contains(kTwinLabel)) return "it is another cluster's twin";
  if (pod.meta.controller && pod.meta.controller->kind == "DaemonSet") return "it is a DaemonSet's";
  if (pod.spec->home_tie == HomeTie::kHostNamespace)
    return "it has hostNetwork, hostPID or hostIPC";
  if (!pod.spec->resource_claims.empty()) return fmt::format("it has {}", kResourceClaimsField);
  if (!pod.spec->unsupported.empty()) return fmt::format("it has {}", pod.spec->unsupported);
  if (pod.spec->volumes != PodVolumes()) return "it has a persistent volume";
  if (pod.spec->home_tie == HomeTie::kVolume) return "it has a volume that cannot travel";
  return std::nullopt;
}

std::optional<std::string> WhyItWouldDifferAbroad(const Pod& pod) {
  if (pod.spec->home_tie == HomeTie::kAsksForToken) return "it asks for a service account's token";
  if (pod.spec->home_tie == HomeTie::kNamedAccount) {
    return "it gets the token of a service account other than default";
  }
  for (const AffinityTerm& term : pod.spec->affinity) {
    if (!term.IsRequired()) continue;
    return term.anti ? "it has required pod anti-affinity" : "it has required pod affinity";
  }
  if (std::ranges::any_of(pod.spec->spread, &SpreadConstraint::required)) {
    return "it has a required topology spread constraint";
  }

  return std::nullopt;
}

// What is known of every node that a twin can get.
class OfferedNodes {
 public:
  OfferedNodes(const ObjectMeta& virtual_node, StringMap offer_selector)
      : name_(virtual_node.name), labels_(std::move(offer_selector)) {
    for (const auto& [key, value] : virtual_node.labels) {
      // A virtual node has these two even if the peer's nodes are mixed.
      if (key != kArchLabel && key != kOsLabel) labels_[key] = value;
    }
  }

  // Null if it is not known.
  const std::string* Label(std::string_view key) const { return Find(labels_, key); }

  // The requirements that remain open, or nothing if one is known to fail.
  std::optional<NodeSelectorTerm> Remainder(const NodeSelectorTerm& term) const {
    if (term.labels.empty() && term.fields.empty()) return std::nullopt;
    for (const Requirement& field : term.fields) {
      if (!field.Accepts(&name_)) return std::nullopt;
    }
    NodeSelectorTerm open;
    for (const Requirement& label : term.labels) {
      const std::string* known = Label(label.key);
      if (known == nullptr) open.labels.push_back(label);
      if (known != nullptr && !label.Accepts(known)) return std::nullopt;
    }
    return open;
  }

 private:
  std::string name_;
  StringMap labels_;
};

bool SelectsBy(const Placement& placement, std::string_view key) {
  const auto names_it = [&](const NodeSelectorTerm& term) {
    return std::ranges::count(term.labels, key, &Requirement::key) != 0;
  };
  const std::optional<NodeSelector>& required = placement.node_affinity.required;
  return placement.node_selector.contains(key) ||
         (required && std::ranges::any_of(*required, names_it));
}

}  // namespace

std::optional<std::string> WhyPodStaysHome(const Pod& pod) {
  if (auto why = WhyItCannotRunAbroad(pod)) return why;
  return PodAlwaysOffloads(pod.meta.annotations) ? std::nullopt : WhyItWouldDifferAbroad(pod);
}

std::string NetworkTie::Reason() const {
  return fmt::format("{} {} selects it", kind->name, object->name);
}

std::optional<Placement> PlacementAtPeer(const Placement& home, const ObjectMeta& virtual_node,
                                         const StringMap& offer_selector) {
  const OfferedNodes nodes(virtual_node, offer_selector);
  Placement there;
  for (const auto& [key, value] : home.node_selector) {
    const std::string* known = nodes.Label(key);
    if (known == nullptr) there.node_selector.emplace(key, value);
    if (known != nullptr && *known != value) return std::nullopt;
  }
  for (const auto& [weight, term] : home.node_affinity.preferred) {
    const std::optional<NodeSelectorTerm> open = nodes.Remainder(term);
    if (open && !open->labels.empty()) there.node_affinity.preferred.push_back({weight, *open});
  }
  if (!home.node_affinity.required) return there;
  NodeSelector terms;
  for (const NodeSelectorTerm& term : *home.node_affinity.required) {
    const std::optional<NodeSelectorTerm> open = nodes.Remainder(term);
    if (open && open->labels.empty()) return there;  // Every node matches.
    if (open) terms.push_back(*open);
  }
  if (terms.empty()) return std::nullopt;
  there.node_affinity.required = std::move(terms);
  return there;
}

bool ToleratesVirtualNodes(const Placement& placement) {
  static const Taint kTaint{std::string(kVirtualNodeTaint), "true", TaintEffect::kNoExecute};
  return placement.Tolerates(kTaint);
}

bool NamesAPlatform(const Placement& placement) {
  return SelectsBy(placement, kArchLabel) || SelectsBy(placement, kOsLabel);
}

StringMap PlatformLeftOpenBy(const Placement& home, const Platform& offered) {
  StringMap labels = offered.ToLabels();
  for (const std::string_view key : {kArchLabel, kOsLabel}) {
    if (SelectsBy(home, key)) labels.erase(std::string(key));
  }
  return labels;
}

bool AcceptsPlatform(const Placement& home, const ObjectMeta& virtual_node, const Platform& offered,
                     const Platform& platform) {
  const StringMap labels = platform.ToLabels();
  for (const auto& [key, value] : PlatformLeftOpenBy(home, offered)) {
    if (labels.contains(key) && labels.at(key) != value) return false;
  }
  if (!NamesAPlatform(home)) return true;
  ObjectMeta remote{.name = virtual_node.name, .labels = virtual_node.labels};
  for (const auto& [key, value] : labels) remote.labels[key] = value;
  return home.Selects(remote);
}

bool AcceptsAnyPlatformOf(const Placement& home, const ObjectMeta& virtual_node) {
  const OfferTerms terms = OfferTerms::Of(virtual_node);
  return terms.rooms && std::ranges::any_of(*terms.rooms, [&](const RemoteRoom& it) {
           return AcceptsPlatform(home, virtual_node, terms.platform, it.platform);
         });
}

}  // namespace berth::api
