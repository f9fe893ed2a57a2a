#include <array>

#include "cli/explain/explanation.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

std::optional<std::string> NextStepFor(const api::Offer& offer, std::string_view reason) {
  if (reason == "AwaitingApproval" || reason == "RefusedByPolicy") {
    return offer.meta.ns.empty()
               ? fmt::format("To accept it: berth approve adv/{}", offer.meta.name)
               : fmt::format("To accept it: berth approve {} -n {}", offer.meta.name,
                             offer.meta.ns);
  }
  if (reason == "Expired") return "Its provider must publish it again, with a later timeToLive.";
  constexpr std::array kOfThePolicy = {"ClusterNotAllowed", "PriceTooHigh", "LimitReached",
                                       "PolicyInvalid"};
  if (std::ranges::count(kOfThePolicy, reason) == 0) return std::nullopt;
  return "To change that: kubectl edit offerpolicy default";
}

std::string DescribeUse(const Snapshot& snapshot, const std::string& node) {
  int64_t pods = 0;
  api::Resources used;
  for (const scheduler::PodPtr& pod : snapshot.Of<api::Pod>() | std::views::values) {
    if (pod->node_name != node || pod->finished) continue;
    ++pods;
    used += pod->spec->requests;
  }
  if (pods == 0)
    return "No pod is on it. Only those of namespaces labelled berth.dev/offload=true may go.";
  return fmt::format("In use by {}: {}.", Count(pods, "pod"), ShowSize(used));
}

}  // namespace

Explanation ExplainOffer(const api::Offer& offer, const SimulationInput* input) {
  const Time now = input != nullptr ? input->now : Now();
  Explanation it{.kind = std::string(offer.kind().name),
                 .meta = offer.meta,
                 .conditions = offer.status.conditions};
  const std::string subject = fmt::format("{} {}", it.kind, offer.meta.Key());
  const api::Condition* accepted = api::FindCondition(it.conditions, "Accepted");
  const api::Condition* ready = api::FindCondition(it.conditions, "Ready");
  const auto conclude = [&](const char* verdict, Style mood, const std::string& predicate) {
    it.verdict = verdict;
    it.mood = mood;
    it.summary = fmt::format("{} {}.", subject, predicate);
  };

  if (accepted == nullptr || ready == nullptr) {
    conclude("Unseen", Style::kCaution,
             "has no verdict of Berth's. Check that Berth is running, without --offers=false");
  } else if (accepted->status == "False") {
    conclude("Refused", Style::kBad, "is refused. " + accepted->message);
  } else if (!accepted->IsTrue()) {
    conclude("Undecided", Style::kCaution, "is neither accepted nor refused. " + accepted->message);
  } else if (ready->IsTrue()) {
    conclude("Ready", Style::kGood,
             fmt::format("is accepted, and its node {} is Ready", offer.status.node));
  } else {
    conclude("NotReady", Style::kBad, "is accepted, but its node is not Ready. " + ready->message);
  }

  const api::Offer::Spec& spec = offer.spec;
  it.notes.push_back(fmt::format(
      "Cluster {} offers {} until {}{}.", spec.cluster_id, ShowSize(api::Resources(spec.capacity)),
      ShowMoment(spec.expires_at, now),
      spec.expires_at > now ? fmt::format(" ({} left)", ShowSpan(spec.expires_at - now)) : ""));
  if (!spec.terms.prices.empty())
    it.notes.push_back(fmt::format("Price: {}.", ShowPrices(spec.terms.prices)));
  if (input != nullptr && !offer.status.node.empty())
    it.notes.push_back(DescribeUse(input->snapshot, offer.status.node));
  if (accepted != nullptr) {
    if (auto step = NextStepFor(offer, accepted->reason)) it.notes.push_back(std::move(*step));
  }
  return it;
}

}  // namespace berth::cli
