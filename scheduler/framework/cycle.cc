#include "scheduler/framework/cycle.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

namespace berth::scheduler {
namespace {

PodPtr WithoutRequests(api::Pod pod) {
  pod.spec.Edit().requests = {};
  pod.spec.Edit().bandwidth = {};
  return std::make_shared<const api::Pod>(std::move(pod));
}

// Stands for the extenders among a pod's rejectors. There is no telling what they go by.
class ExtenderHint : public Plugin {
 public:
  bool QueueingHint(const Cycle& /*cycle*/, const Change& change) const override {
    return change.MayMakeRoom();
  }
};

}  // namespace

bool IsFull(const Ledger& ledger, const SlotKey& slot, const Amounts& held, const Amounts& wanted) {
  const Room* room = ledger.FindRoom(slot);
  return room != nullptr && std::ranges::any_of(held, [&](Amounts::Entry it) {
           return resource::IsSized(it.id) && wanted[it.id] > 0 &&
                  room->claimed[it.id] >= it.amount;
         });
}

tl::expected<Choice, Refusal> Cycle::Run(std::minstd_rand& random) {
  // 1. Is there anything to try?
  if (std::optional<Refusal> refusal = PreFilter()) return tl::unexpected(std::move(*refusal));

  // 2. A pod takes a free slot of its own before any other room.
  FeasibleNodes feasible_nodes(nodes());
  const std::optional<Choice> in_slot = TrySlots(feasible_nodes, random);
  if (in_slot && !slots().free.at(in_slot->node).fit.is_last_resort) return *in_slot;

  if (!HasQuestion() && (slots().free.empty() || !slots().are_required)) {
    // 3. A pod that has preempted takes the room that it cleared.
    if (const auto node = NominatedNode()) {
      FeasibleNodes one(nodes(), *node);
      Filter(one);
      FilterByExtenders(one);
      if (one.IsOpen(*node)) return Choice{.node = *node};
      if (HasQuestion()) return tl::unexpected(Refusal());
    }

    // 4. Otherwise the best of all nodes that fit.
    feasible_nodes = FeasibleNodes(nodes());
    Filter(feasible_nodes);
    FilterByExtenders(feasible_nodes);
    const std::vector<NodeIndex> feasible = feasible_nodes.Survivors();
    if (!feasible.empty()) return Choice{.node = Best(feasible, random)};
  }
  if (HasQuestion()) return tl::unexpected(Refusal());
  if (in_slot) return *in_slot;

  // 5. Otherwise it is PostFilter's turn.
  Refusal refusal =
      Refuse(feasible_nodes, NoNodesAvailable(nodes().count(), feasible_nodes.reasons()));
  if (const Choice* found = state.Find<Choice>()) return *found;
  return tl::unexpected(std::move(refusal));
}

std::optional<Refusal> Cycle::PreFilter() {
  // Not left to a plugin, which could be disabled: a constraint is never ignored.
  if (!pod_.spec->unsupported.empty()) {
    return Refusal{fmt::format("Berth cannot evaluate {}; use another scheduler for this pod",
                               pod_.spec->unsupported)};
  }
  if (nodes().count() == 0) {
    return Refusal{.rejections = "no nodes available to schedule pods",
                   .rejectors = profile_.At(Point::kFilter)};
  }
  for (const Profile::Entry& plugin : profile_.At(Point::kPreFilter)) {
    const Status status = plugin->PreFilter(*this);
    if (status.kind == Status::Kind::kSkip) skipped_.push_back(plugin.plugin.get());
    if (state.Find<NodeRestriction>() != nullptr && rejectors_.empty()) Blame(plugin);
    if (!status.Stops()) continue;
    std::string message = fmt::format("0/{} nodes are available: {}{}", nodes().count(),
                                      status.reason, status.reason.ends_with('?') ? "" : ".");
    if (status.kind == Status::Kind::kWait)
      return Refusal{.rejections = message, .is_transient = true};
    Blame(plugin);
    FeasibleNodes feasible_nodes(nodes());
    feasible_nodes.RejectAll(status.reason, Cure::kNone);
    return Refuse(feasible_nodes, std::move(message));
  }
  return std::nullopt;
}

void Cycle::Filter(FeasibleNodes& feasible_nodes) {
  const Nominations& nominations = cluster_.nominations;
  if (feasible_nodes.IsOfOneNode()) {
    FilterBesideNominated(feasible_nodes, feasible_nodes.first(),
                          nominations.On(nodes().Name(feasible_nodes.first())));
  } else {
    for (const auto& [name, nominated] : nominations.by_node()) {
      if (const auto node = nodes().Find(name))
        FilterBesideNominated(feasible_nodes, *node, nominated);
    }
  }
  RunFilters(feasible_nodes);
}

void Cycle::FilterButForResources(FeasibleNodes& feasible_nodes) {
  const size_t skipped = skipped_.size();
  for (const Profile::Entry& plugin : profile_.At(Point::kFilter)) {
    if (plugin->Checks(*this, resource::kPods)) skipped_.push_back(plugin.plugin.get());
  }
  RunFilters(feasible_nodes);
  skipped_.resize(skipped);
}

// The pod must fit both with and without the equal or higher pods that are waiting for the node,
// since they may never come.
void Cycle::FilterBesideNominated(FeasibleNodes& feasible_nodes, NodeIndex node,
                                  std::span<const Nomination* const> nominated) {
  // A pod that stays within its slot takes no room that they could have had, unless they own it
  // too.
  const UsableSlots::Free* own = in_slot_pass_ ? api::Find(slots().free, node) : nullptr;
  const bool stays_within = own != nullptr && own->fit.top_up == 0;
  WhatIf what_if = Suppose();
  bool any = false;
  for (const Nomination* other : nominated) {
    if (!other->IsAheadOf(pod_)) continue;
    const bool is_rival = !stays_within || slots().is_usable_by(own->slot, *other->pod);
    what_if.Add({.pod = is_rival ? other->pod : WithoutRequests(*other->pod), .node = node});
    any = true;
  }
  if (!any) return;
  FeasibleNodes one(nodes(), node);
  RunFilters(one);
  feasible_nodes.Absorb(one);
}

std::optional<NodeIndex> Cycle::NominatedNode() const {
  const Nomination* nomination = cluster_.nominations.Find(pod_.meta.uid);
  return nomination != nullptr ? nodes().Find(nomination->node) : std::nullopt;
}

void Cycle::RunFilters(FeasibleNodes& feasible_nodes) {
  if (const auto* only = state.Find<NodeRestriction>()) {
    feasible_nodes.Reject(only->reason, Cure::kNone, [&](NodeIndex node) {
      return !std::ranges::binary_search(only->nodes, node);
    });
    feasible_nodes.DropRejected();
  }
  for (const Profile::Entry& plugin : profile_.At(Point::kFilter)) {
    if (std::ranges::find(skipped_, plugin.plugin.get()) != skipped_.end()) continue;
    const size_t earlier = feasible_nodes.rejections();
    plugin->Filter(*this, feasible_nodes);
    feasible_nodes.DropRejected();
    if (feasible_nodes.rejections() > earlier) Blame(plugin);
    if (feasible_nodes.IsOfOneNode() && !feasible_nodes.IsOpen(feasible_nodes.first())) return;
  }
}

// Nodes that have come into the running since the extenders were asked are left out, unless no
// other has passed. Otherwise a busy cluster could keep the pod asking for ever.
void Cycle::FilterByExtenders(FeasibleNodes& feasible_nodes) {
  const auto* answer = state.Find<ExtenderAnswer>();
  const Extenders& extenders = cluster_.extenders;
  if (answer == nullptr) return;
  const std::vector<NodeIndex> survivors = feasible_nodes.Survivors();
  const bool scores = survivors.size() > 1 && extenders.Have(&Extender::prioritize_verb, pod_);
  if (!scores && !extenders.Have(&Extender::filter_verb, pod_)) return;

  std::vector<std::string> unasked;
  std::map<std::pair<std::string_view, Cure>, std::vector<NodeIndex>> rejected;
  bool has_one_passed = false;
  for (const NodeIndex node : survivors) {
    const ExtenderAnswer::Node* said = api::Find(answer->nodes, nodes().Name(node));
    if (said == nullptr) {
      unasked.push_back(nodes().Name(node));
      rejected[{"node(s) were not put to the extenders", Cure::kNone}].push_back(node);
    } else if (said->rejection.empty()) {
      has_one_passed = true;
    } else {
      rejected[{said->rejection, said->cure}].push_back(node);
    }
  }
  if (!has_one_passed && !unasked.empty()) state.Get<ExtenderQuestion>().nodes = std::move(unasked);
  for (const auto& [why, group] : rejected)
    feasible_nodes.RejectThese(why.first, why.second, group);
  feasible_nodes.DropRejected();
  static const Profile::Entry kHint{"extenders", std::make_shared<ExtenderHint>()};
  if (!rejected.empty()) Blame(kHint);
}

bool Cycle::Fits(NodeIndex node) {
  FeasibleNodes feasible_nodes(nodes(), node);
  Filter(feasible_nodes);
  return feasible_nodes.IsOpen(node);
}

std::optional<NodeIndex> Cycle::BestThatFits(Nodes among, std::minstd_rand& random) {
  FeasibleNodes feasible_nodes(nodes(), among);
  Filter(feasible_nodes);
  FilterByExtenders(feasible_nodes);
  const std::vector<NodeIndex> feasible = feasible_nodes.Survivors();
  return feasible.empty() ? std::nullopt : std::optional(Best(feasible, random));
}

std::optional<Choice> Cycle::TrySlots(FeasibleNodes& feasible_nodes, std::minstd_rand& random) {
  if (slots().free.empty()) return std::nullopt;
  WhatIf what_if = Suppose();
  for (const UsableSlots::Free& it : slots().free | std::views::values) it.SupposeTaken(what_if);
  in_slot_pass_ = true;
  Filter(feasible_nodes);
  in_slot_pass_ = false;
  FilterByExtenders(feasible_nodes);

  std::vector<NodeIndex> feasible = feasible_nodes.Survivors();
  if (feasible.empty()) return std::nullopt;
  const auto fit_on = [&](NodeIndex node) { return slots().free.at(node).fit; };
  const UsableSlots::Fit best_fit = fit_on(std::ranges::min(feasible, {}, fit_on));
  std::erase_if(feasible, [&](NodeIndex node) { return fit_on(node) != best_fit; });
  const NodeIndex node = Best(feasible, random);
  return Choice{node, slots().free.at(node).slot};
}

std::vector<const Profile::Entry*> Cycle::Scorers() const {
  std::vector<const Profile::Entry*> scorers;
  for (const Profile::Entry& plugin : profile_.At(Point::kScore)) scorers.push_back(&plugin);
  for (const Profile::Entry& plugin : profile_.At(Point::kPreScore)) {
    if (plugin->PreScore(*this)) continue;
    std::erase_if(scorers, [&](const Profile::Entry* it) { return it->plugin == plugin.plugin; });
  }
  return scorers;
}

std::vector<PluginScores> Cycle::Score(Nodes nodes) const {
  std::vector<PluginScores> all;
  for (const Profile::Entry* scorer : Scorers()) {
    std::vector<int64_t> scores(nodes.size());
    scorer->plugin->Score(*this, nodes, scores);
    for (int64_t& score : scores) score *= scorer->weight;
    all.push_back({scorer->name, std::move(scores)});
  }
  return all;
}

NodeIndex Cycle::Best(Nodes nodes, std::minstd_rand& random) const {
  if (nodes.size() == 1) return nodes[0];
  std::vector<int64_t> totals(nodes.size());
  std::vector<int64_t> scores(nodes.size());
  for (const Profile::Entry* scorer : Scorers()) {
    std::ranges::fill(scores, 0);
    scorer->plugin->Score(*this, nodes, scores);
    AddWeighted(scores, scorer->weight, totals);
  }
  if (const auto* answer = state.Find<ExtenderAnswer>()) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      const auto* said = api::Find(answer->nodes, cluster_.nodes().Name(nodes[i]));
      if (said != nullptr) totals[i] += said->score;
    }
  }
  return nodes[PickHighest(totals, random())];
}

Refusal Cycle::Refuse(const FeasibleNodes& feasible_nodes, std::string message) {
  std::string remarks;
  for (const Profile::Entry& plugin : profile_.At(Point::kPostFilter)) {
    const std::string more = plugin->PostFilter(*this, feasible_nodes);
    if (!more.empty()) remarks += " " + more;
    Blame(plugin);
    if (state.Find<Choice>() != nullptr || HasQuestion()) break;
  }
  return {std::move(message), std::move(remarks), rejectors_};
}

void Cycle::Blame(const Profile::Entry& plugin) {
  if (std::ranges::find(rejectors_, plugin.name, &Profile::Entry::name) == rejectors_.end()) {
    rejectors_.push_back(plugin);
  }
}

}  // namespace berth::scheduler
