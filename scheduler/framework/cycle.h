#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <typeindex>
#include <vector>

#include <tl/expected.hpp>

#include "api/gang.h"
#include "scheduler/framework/profile.h"
#include "scheduler/ledger/what_if.h"

namespace berth::scheduler {

// A slot that the pod may take, and how well the two suit each other.
struct SlotOffer {
  // The lowest is the best.
  struct Fit {
    bool lacks_room = false;  // To top up from.
    bool promised_to_none = true;
    int64_t top_up = 0;  // In thousandths of the pod, summed over resources.
    int64_t waste = 0;   // In thousandths of the slot.

    auto operator<=>(const Fit&) const = default;
  };

  SlotKey slot;
  Fit fit;
};

// A Pool slot of the pod's own that has lesser pods in it.
struct ContestedSlot {
  SlotKey slot;
  Amounts held;
};

// A Pool slot is full, for a pod, once it has none left of something that it holds and the pod
// needs. So only the last pod in it tops up.
bool IsFull(const Ledger& ledger, const SlotKey& slot, const Amounts& held, const Amounts& wanted);

struct Choice {
  NodeIndex node = 0;
  std::optional<SlotKey> slot;
};

struct Refusal {
  std::string rejections;                 // By node.
  std::string remarks;                    // From PostFilter.
  std::vector<Profile::Entry> rejectors;  // They say which changes are worth another attempt.
  bool passing = false;                   // A plugin only asked to wait.

  std::string Message() const { return rejections + remarks; }
};

struct PluginScores {
  std::string_view plugin;
  std::vector<int64_t> weighted;
};

// One attempt to find a node for one pod. It leaves the cluster as it found it.
class Cycle {
 public:
  Cycle(Cluster& cluster, const Profile& profile, const api::Pod& pod, const Amounts& amounts,
        Attempt attempt = {})
      : cluster_(cluster), profile_(profile), pod_(pod), amounts_(amounts), attempt_(attempt) {}

  // `random` breaks ties.
  tl::expected<Choice, Refusal> Run(std::minstd_rand& random);

  // The steps of Run, for those that ask narrower questions.
  std::optional<Refusal> PreFilter();
  void Filter(Sieve& sieve);
  bool Fits(NodeIndex node);
  std::vector<PluginScores> Score(Nodes nodes) const;
  NodeIndex Best(Nodes nodes, std::minstd_rand& random) const;

  // Questions that are asked while the result lives are about the changed cluster.
  WhatIf Suppose() { return WhatIf(cluster_.ledger); }

  const Cluster& cluster() const { return cluster_; }
  const Ledger& ledger() const { return cluster_.ledger; }
  const NodeTable& nodes() const { return cluster_.nodes(); }
  const api::Pod& pod() const { return pod_; }
  const api::Placement& placement() const { return pod_.spec.placement; }
  const Amounts& amounts() const { return amounts_; }
  const Attempt& attempt() const { return attempt_; }
  const Catalog& catalog() const { return cluster_.catalog; }
  const Profile& profile() const { return profile_; }

  // The result of `compute`, which is known by its type and made once in a cycle, however often a
  // filter is asked. It must not depend on the ledger, which changes under a WhatIf.
  template <typename Compute>
  const auto& Once(Compute compute) const {
    using Value = decltype(compute());
    std::shared_ptr<const void>& value = computed_[typeid(Value)];
    if (!value) value = std::make_shared<const Value>(compute());
    return *static_cast<const Value*>(value.get());
  }

  // What plugins found out, for each other and for the engine.
  struct Findings {
    std::map<NodeIndex, SlotOffer> slots;  // The best on each node. They are tried first.
    std::map<NodeIndex, std::vector<ContestedSlot>> contested;
    bool needs_slot = false;
    bool awaits_slot = false;       // Its predecessor's, which is not free yet.
    std::optional<api::Gang> gang;  // If too few of its pods are placed yet.
    int64_t gang_lacks = 0;
    std::optional<bool> pack;                        // The pod's own choice of scoring strategy.
    std::function<bool(const api::Pod&)> is_spared;  // Never a victim.
    std::function<bool(const api::Pod&)> is_nearly_done;  // Such victims are spared among equals.

    // From PostFilter. With neither, the pod loses its nomination.
    std::optional<Preempt> preemption;
    bool awaits_victims = false;
    std::optional<std::vector<NodeIndex>> named_nodes;  // By node affinity; no others will do.
  };
  Findings findings;

  // Whether only nodes with a slot will do, in the pass that is running.
  bool wants_slot() const { return in_slot_pass_ || findings.needs_slot; }

 private:
  void RunFilters(Sieve& sieve);
  void FilterBesideNominated(Sieve& sieve, NodeIndex node,
                             std::span<const Nomination* const> nominated);
  std::vector<const Profile::Entry*> Scorers() const;  // Those with an opinion on the pod.
  std::optional<NodeIndex> NominatedNode() const;
  std::optional<Choice> TrySlots(Sieve& sieve, std::minstd_rand& random);
  Refusal Refuse(const Sieve& sieve, std::string message);
  void Blame(const Profile::Entry& plugin);

  Cluster& cluster_;
  const Profile& profile_;
  const api::Pod& pod_;
  const Amounts& amounts_;
  Attempt attempt_;
  std::vector<const Plugin*> skipped_;
  std::vector<Profile::Entry> rejectors_;
  mutable std::map<std::type_index, std::shared_ptr<const void>> computed_;
  bool in_slot_pass_ = false;
};

}  // namespace berth::scheduler
