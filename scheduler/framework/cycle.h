#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "scheduler/framework/cycle_state.h"
#include "scheduler/framework/profile.h"
#include "scheduler/ledger/what_if.h"

namespace berth::scheduler {

// A PostFilter that finds the pod a node after all puts one in the CycleState, and is the last.
struct Choice {
  NodeIndex node = 0;
  std::optional<SlotKey> slot;
  api::StringMap annotations;  // To ride in the Binding.
};

struct Refusal {
  std::string rejections;                 // By node.
  std::string remarks;                    // From PostFilter.
  std::vector<Profile::Entry> rejectors;  // They say which changes are worth another attempt.
  bool is_transient = false;              // A plugin only asked to wait.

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

  // `random` breaks ties. If the state then has an ExtenderQuestion, the refusal means nothing.
  tl::expected<Choice, Refusal> Run(std::minstd_rand& random);

  // The steps of Run, for those that ask narrower questions.
  std::optional<Refusal> PreFilter();
  void Filter(FeasibleNodes& feasible_nodes);
  void FilterButForResources(FeasibleNodes& feasible_nodes);  // And for nominated pods.
  bool Fits(NodeIndex node);
  std::vector<PluginScores> Score(Nodes nodes) const;
  NodeIndex Best(Nodes nodes, std::minstd_rand& random) const;
  std::optional<NodeIndex> BestThatFits(Nodes among, std::minstd_rand& random);

  // Questions that are asked while the result lives are about the changed cluster.
  WhatIf Suppose() { return WhatIf(cluster_.ledger); }

  const Cluster& cluster() const { return cluster_; }
  const Ledger& ledger() const { return cluster_.ledger; }
  const NodeTable& nodes() const { return cluster_.nodes(); }
  const api::Pod& pod() const { return pod_; }
  const api::Placement& placement() const { return pod_.spec->placement; }
  const Amounts& amounts() const { return amounts_; }
  const Attempt& attempt() const { return attempt_; }
  const Catalog& catalog() const { return cluster_.catalog; }
  const Profile& profile() const { return profile_; }

  // The result of `compute`, which is known by its type and made once in a cycle, however often a
  // filter is asked. It must not depend on the ledger, which changes under a WhatIf.
  template <typename Compute>
  const auto& Once(Compute compute) const {
    using Value = decltype(compute());
    const Value* known = computed_.Find<Value>();
    return known != nullptr ? *known : computed_.Get<Value>(compute());
  }

  CycleState state;
  const UsableSlots& slots() const { return state.Read<UsableSlots>(); }

  // Whether only nodes with a slot will do, in the pass that is running.
  bool wants_slot() const { return in_slot_pass_ || slots().are_required; }

 private:
  bool HasQuestion() const { return state.Find<ExtenderQuestion>() != nullptr; }
  void RunFilters(FeasibleNodes& feasible_nodes);
  void FilterBesideNominated(FeasibleNodes& feasible_nodes, NodeIndex node,
                             std::span<const Nomination* const> nominated);
  void FilterByExtenders(FeasibleNodes& feasible_nodes);
  std::vector<const Profile::Entry*> Scorers() const;  // Those with an opinion on the pod.
  std::optional<NodeIndex> NominatedNode() const;
  std::optional<Choice> TrySlots(FeasibleNodes& feasible_nodes, std::minstd_rand& random);
  Refusal Refuse(const FeasibleNodes& feasible_nodes, std::string message);
  void Blame(const Profile::Entry& plugin);

  Cluster& cluster_;
  const Profile& profile_;
  const api::Pod& pod_;
  const Amounts& amounts_;
  Attempt attempt_;
  std::vector<const Plugin*> skipped_;
  std::vector<Profile::Entry> rejectors_;
  mutable TypeMap computed_;
  bool in_slot_pass_ = false;
};

}  // namespace berth::scheduler
