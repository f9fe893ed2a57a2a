#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/meta.h"
#include "api/selector.h"

namespace berth::api {

// kAny is for tolerations only.
enum class TaintEffect { kAny, kNoSchedule, kPreferNoSchedule, kNoExecute };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::kNoSchedule;

  auto operator<=>(const Taint&) const = default;
};

// A cordoned node repels pods as if it had this taint, which it soon gets.
inline constexpr const char* kCordonTaint = "node.kubernetes.io/unschedulable";

struct Toleration {
  // Of the taint's value with `value`.
  enum class Comparison { kEqual, kGreater, kLess };

  std::string key;                   // Empty for every key.
  std::optional<std::string> value;  // Nothing for every value: the operator Exists.
  TaintEffect effect = TaintEffect::kAny;
  Comparison comparison = Comparison::kEqual;

  bool operator==(const Toleration&) const = default;
};

// As Gt and Lt read a value: a whole number with no plus sign and no leading zero.
std::optional<int64_t> ParseTaintNumber(std::string_view value);

// All of a term must hold, yet an empty term matches no node.
struct NodeSelectorTerm {
  std::vector<Requirement> labels;
  std::vector<Requirement> fields;  // Only metadata.name.

  bool operator==(const NodeSelectorTerm&) const = default;
};

// Any term may match.
using NodeSelector = std::vector<NodeSelectorTerm>;

struct NodeAffinity {
  struct Preference {
    int64_t weight = 0;
    NodeSelectorTerm term;

    bool operator==(const Preference&) const = default;
  };

  std::optional<NodeSelector> required;
  std::vector<Preference> preferred;

  bool operator==(const NodeAffinity&) const = default;
};

bool Matches(const NodeSelector& selector, const ObjectMeta& node);

// Which nodes a pod or a slot may go to.
struct Placement {
  std::string node_name;
  StringMap node_selector;
  NodeAffinity node_affinity;
  std::vector<Toleration> tolerations;
  // Of a slot, by DeviceClass: CEL selectors that all of the node's devices of that class must
  // match.
  NameMap<std::vector<std::string>> device_selectors;

  bool may_offload = false;  // Of a slot: it may be held at a peer.

  bool Tolerates(const Taint& taint) const;
  bool IsRepelledBy(std::span<const Taint> taints) const;  // By NoSchedule or NoExecute.
  bool Selects(const ObjectMeta& node) const;              // By nodeSelector and required affinity.
  bool operator==(const Placement&) const = default;

  // Each narrows the required affinity to the nodes that also match.
  void Require(const NodeSelector& more);
  void Require(Requirement label) { Require(NodeSelector{{.labels = {std::move(label)}}}); }
};

}  // namespace berth::api
