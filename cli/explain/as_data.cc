#include <array>

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "cli/explain/explanation.h"
#include "cli/explain/phrases.h"
#include "cli/output/structured.h"

namespace berth::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson EncodeEach(const auto& items, auto encode) {
  OrderedJson list = OrderedJson::array();
  for (const auto& item : items) list.push_back(encode(item));
  return list;
}

OrderedJson TimeOrNull(std::optional<Time> time) {
  return time ? OrderedJson(api::FormatTime(*time)) : nullptr;
}

OrderedJson EncodeGuest(const scheduler::Guest& it) {
  return {{"node", it.node},
          {"lender", it.lender.empty() ? nullptr : OrderedJson(it.lender)},
          {"endsAt", TimeOrNull(it.until)}};
}

OrderedJson EncodeShortage(const scheduler::Shortage& it) {
  return {{"resource", it.resource},
          {"wanted", it.wanted},
          {"free", it.usage.free},
          {"total", it.usage.total},
          {"holds", EncodeEach(it.holdings, [](const scheduler::Holding& hold) {
             return OrderedJson{{"reservation", hold.reservation},
                                {"amount", hold.amount},
                                {"from", TimeOrNull(hold.from)},
                                {"until", TimeOrNull(hold.until)}};
           })}};
}

OrderedJson EncodeCandidate(const scheduler::Candidate& it) {
  OrderedJson scores = OrderedJson::object();
  for (const auto& [plugin, score] : it.scores) scores[plugin] = score;
  return {{"node", it.node},
          {"reservation", it.reservation ? OrderedJson(*it.reservation) : nullptr},
          {"total", it.total},
          {"scores", std::move(scores)}};
}

OrderedJson EncodeRemedy(const scheduler::Remedy& it) {
  static constexpr std::array kActions = {
      "Uncordon",   "Tolerate",      "DropSelector",    "DropNodeAffinity", "DropPodAffinity",
      "DropSpread", "DropHostPorts", "DropClaimPolicy", "LowerRequest",     "EndReservation",
      "MovePod",    "SetDeadline",   "Borrow",          "ShortenGrace"};
  return {{"node", it.node},
          {"text", DescribeRemedy(it)},
          {"edits", EncodeEach(it.edits, [](const scheduler::Edit& edit) {
             return OrderedJson{{"action", kActions.at(static_cast<size_t>(edit.kind))},
                                {"subject", edit.subject},
                                {"amount", edit.amount}};
           })}};
}

OrderedJson EncodeDiagnosis(const scheduler::Diagnosis& it, Time now) {
  const auto encode_rejected = [&](const scheduler::Obstacles& node) {
    return OrderedJson{{"node", node.node},
                       {"reasons", node.reasons},
                       {"text", DescribeObstacles(node, now)},
                       {"shortages", EncodeEach(node.shortages, EncodeShortage)}};
  };
  OrderedJson preemption;
  if (it.preemption) {
    preemption = {{"node", it.preemption->node},
                  {"victims", EncodeEach(it.preemption->victims, [](const auto& victim) {
                     return victim.pod->meta.Key();
                   })}};
  }
  return {{"message", it.message},
          {"candidates", EncodeEach(it.candidates, EncodeCandidate)},
          {"rejected", EncodeEach(it.rejected, encode_rejected)},
          {"guest", it.guest ? EncodeGuest(*it.guest) : nullptr},
          {"preemption", std::move(preemption)},
          {"remedies", EncodeEach(it.remedies, EncodeRemedy)}};
}

OrderedJson EncodePodCounts(const Explanation::PodCounts& it) {
  return {{"wanted", it.wanted},
          {"running", it.running},
          {"starting", it.starting},
          {"waiting", it.waiting},
          {"example", it.example.empty() ? nullptr : OrderedJson(it.example)}};
}

}  // namespace

void PrintAsData(const Explanation& it, std::string_view format, Time now, std::ostream& out) {
  const auto encode_condition = [](const api::Condition& condition) {
    return OrderedJson{{"type", condition.type},
                       {"status", condition.status},
                       {"reason", condition.reason},
                       {"message", condition.message}};
  };
  const auto encode_event = [](const Explanation::Event& event) {
    return OrderedJson{{"lastSeen", api::FormatTime(event.last_seen)},
                       {"reason", event.reason},
                       {"message", event.message}};
  };
  PrintStructured({{"kind", it.kind},
                   {"namespace", it.meta.ns},
                   {"name", it.meta.name},
                   {"verdict", it.verdict},
                   {"summary", it.summary},
                   {"notes", it.notes},
                   {"advice", it.advice},
                   {"reservations", it.reservations},
                   {"pods", it.pods ? EncodePodCounts(*it.pods) : nullptr},
                   {"diagnosis", it.diagnosis ? EncodeDiagnosis(*it.diagnosis, now) : nullptr},
                   {"conditions", EncodeEach(it.conditions, encode_condition)},
                   {"events", EncodeEach(it.events, encode_event)}},
                  format, out);
}

}  // namespace berth::cli
