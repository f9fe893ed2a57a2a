#pragma once

#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "scheduler/framework/profile.h"

namespace berth::scheduler {

// A slot that the pod may take, and how well the two suit each other.
struct SlotOffer {
  // The lowest is the best.
  struct Fit {
    bool promised_to_none = true;
    bool lacks_room = false;  // To top up from.
    int64_t top_up = 0;       // In thousandths of the pod, summed over resources.
    int64_t waste = 0;        // In thousandths of the slot.

    auto operator<=>(const Fit&) const = default;
  };

  SlotKey slot;
  Fit fit;
};

struct Choice {
  NodeIndex node = 0;
  std::optional<SlotKey> slot;
};

struct Refusal {
  std::string message;
  std::vector<Profile::Entry> rejectors;  // They say which changes are worth another attempt.
  bool passing = false;                   // A plugin only asked to wait.
};

struct PluginScores {
  std::string_view plugin;
  std::vector<int64_t> weighted;
};

// One attempt to find a node for one pod. It leaves the cluster as it found it.
class Cycle {
 public:
  Cycle(Cluster& cluster, const Profile& profile, const api::Pod& pod, const Amounts& amounts,
        int attempt = 1)
      : cluster_(cluster), profile_(profile), pod_(pod), amounts_(amounts), attempt_(attempt) {}

  // `random` breaks ties.
  tl::expected<Choice, Refusal> Run(std::minstd_rand& random);

  // The steps of Run, for those that ask narrower questions.
  std::optional<Refusal> PreFilter();
  void Filter(Sieve& sieve);
  bool Fits(NodeIndex node);
  std::vector<PluginScores> Score(Nodes nodes) const;

  const Cluster& cluster() const { return cluster_; }
  const Ledger& ledger() const { return cluster_.ledger; }
  const NodeTable& nodes() const { return cluster_.nodes(); }
  const api::Pod& pod() const { return pod_; }
  const api::Placement& placement() const { return pod_.spec.placement; }
  const Amounts& amounts() const { return amounts_; }
  int attempt() const { return attempt_; }

  // What PreFilter plugins found out.
  struct Findings {
    std::map<NodeIndex, SlotOffer> slots;  // The best on each node. They are tried first.
    bool needs_slot = false;
    std::optional<std::vector<NodeIndex>> named_nodes;  // By node affinity; no others will do.
  };
  Findings findings;

  // Whether only nodes with a slot will do, in the pass that is running.
  bool wants_slot() const { return in_slot_pass_ || findings.needs_slot; }

 private:
  std::optional<Choice> TrySlots(Sieve& sieve, std::minstd_rand& random);
  NodeIndex Best(Nodes nodes, std::minstd_rand& random) const;
  Refusal Refuse(const Sieve& sieve, std::string message);
  void Blame(const Profile::Entry& plugin);

  Cluster& cluster_;
  const Profile& profile_;
  const api::Pod& pod_;
  const Amounts& amounts_;
  int attempt_;
  std::vector<const Plugin*> skipped_;
  std::vector<Profile::Entry> rejectors_;
  bool in_slot_pass_ = false;
};

}  // namespace berth::scheduler
