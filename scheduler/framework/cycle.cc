#include "scheduler/framework/cycle.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "scheduler/ledger/what_if.h"

namespace berth::scheduler {

tl::expected<Choice, Refusal> Cycle::Run(std::minstd_rand& random) {
  // 1. Is there anything to try?
  if (std::optional<Refusal> refusal = PreFilter()) return tl::unexpected(std::move(*refusal));

  // 2. An owner takes a free slot before any other room.
  Sieve sieve(nodes());
  if (!findings.slots.empty()) {
    if (std::optional<Choice> choice = TrySlots(sieve, random)) return *choice;
  }

  // 3. Otherwise the best of all nodes that fit.
  if (findings.slots.empty() || !findings.needs_slot) {
    sieve = Sieve(nodes());
    Filter(sieve);
    const std::vector<NodeIndex> feasible = sieve.Survivors();
    if (!feasible.empty()) return Choice{.node = Best(feasible, random)};
  }

  // 4. Otherwise say why not.
  return tl::unexpected(Refuse(sieve, NoNodesAvailable(nodes().count(), sieve.reasons())));
}

std::optional<Refusal> Cycle::PreFilter() {
  if (!pod_.spec.unsupported.empty()) {
    return Refusal{fmt::format("Berth cannot evaluate {}; use another scheduler for this pod",
                               Join(pod_.spec.unsupported, ", "))};
  }
  if (nodes().count() == 0) {
    return Refusal{"no nodes available to schedule pods", profile_.At(Point::kFilter)};
  }
  for (const Profile::Entry& plugin : profile_.At(Point::kPreFilter)) {
    const Verdict verdict = plugin->PreFilter(*this);
    if (verdict.kind == Verdict::Kind::kSkip) skipped_.push_back(plugin.plugin.get());
    if (findings.named_nodes && rejectors_.empty()) Blame(plugin);
    if (!verdict.Stops()) continue;
    std::string message =
        fmt::format("0/{} nodes are available: {}.", nodes().count(), verdict.reason);
    if (verdict.kind == Verdict::Kind::kWait) return Refusal{message, {}, true};
    Blame(plugin);
    Sieve sieve(nodes());
    sieve.Reject(verdict.reason, Cure::kNone, [](NodeIndex) { return true; });
    return Refuse(sieve, std::move(message));
  }
  return std::nullopt;
}

void Cycle::Filter(Sieve& sieve) {
  if (const auto& named = findings.named_nodes) {
    sieve.Reject("node(s) didn't satisfy plugin(s) [NodeAffinity]", Cure::kNone,
                 [&](NodeIndex node) { return !std::ranges::binary_search(*named, node); });
    sieve.Shake();
  }
  for (const Profile::Entry& plugin : profile_.At(Point::kFilter)) {
    if (std::ranges::find(skipped_, plugin.plugin.get()) != skipped_.end()) continue;
    plugin->Filter(*this, sieve);
    if (sieve.Shake()) Blame(plugin);
  }
}

bool Cycle::Fits(NodeIndex node) {
  Sieve sieve(nodes(), node);
  Filter(sieve);
  return sieve.IsOpen(node);
}

std::optional<Choice> Cycle::TrySlots(Sieve& sieve, std::minstd_rand& random) {
  WhatIf what_if(cluster_.ledger);
  for (const SlotOffer& offer : findings.slots | std::views::values) what_if.Release(offer.slot);
  in_slot_pass_ = true;
  Filter(sieve);
  in_slot_pass_ = false;

  std::vector<NodeIndex> feasible = sieve.Survivors();
  if (feasible.empty()) return std::nullopt;
  const auto fit_on = [&](NodeIndex node) { return findings.slots.at(node).fit; };
  const SlotOffer::Fit best_fit = fit_on(std::ranges::min(feasible, {}, fit_on));
  std::erase_if(feasible, [&](NodeIndex node) { return fit_on(node) != best_fit; });
  const NodeIndex node = Best(feasible, random);
  return Choice{node, findings.slots.at(node).slot};
}

std::vector<PluginScores> Cycle::Score(Nodes nodes) const {
  std::vector<const Plugin*> silent;
  for (const Profile::Entry& plugin : profile_.At(Point::kPreScore)) {
    if (!plugin->PreScore(*this)) silent.push_back(plugin.plugin.get());
  }
  std::vector<PluginScores> all;
  for (const Profile::Entry& plugin : profile_.At(Point::kScore)) {
    if (std::ranges::find(silent, plugin.plugin.get()) != silent.end()) continue;
    std::vector<int64_t> scores(nodes.size());
    plugin->Score(*this, nodes, scores);
    for (int64_t& score : scores) score *= plugin.weight;
    all.push_back({plugin.name, std::move(scores)});
  }
  return all;
}

NodeIndex Cycle::Best(Nodes nodes, std::minstd_rand& random) const {
  if (nodes.size() == 1) return nodes[0];
  std::vector<int64_t> totals(nodes.size());
  for (const PluginScores& scores : Score(nodes)) {
    std::ranges::transform(totals, scores.weighted, totals.begin(), std::plus());
  }
  const int64_t best = std::ranges::max(totals);
  size_t ties_to_pass = random() % std::ranges::count(totals, best);
  const auto winner = std::ranges::find_if(
      totals, [&](int64_t total) { return total == best && ties_to_pass-- == 0; });
  return nodes[winner - totals.begin()];
}

Refusal Cycle::Refuse(const Sieve& sieve, std::string message) {
  for (const Profile::Entry& plugin : profile_.At(Point::kPostFilter)) {
    const std::string more = plugin->PostFilter(*this, sieve);
    if (!more.empty()) message += " " + more;
    Blame(plugin);
  }
  return {std::move(message), rejectors_};
}

void Cycle::Blame(const Profile::Entry& plugin) {
  if (std::ranges::find(rejectors_, plugin.name, &Profile::Entry::name) == rejectors_.end()) {
    rejectors_.push_back(plugin);
  }
}

}  // namespace berth::scheduler
