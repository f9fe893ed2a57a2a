#include "scheduler/reservations/peers.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "api/offload_rules.h"
#include "api/peer_hold.h"
#include "scheduler/offers/stays_home.h"

namespace berth::scheduler {
namespace {

using PeerAnswer = api::Reservation::PeerAnswer;

constexpr const char* kAwaitingPeer = "AwaitingPeer";

// Slots, spent ones too, and booked nodes.
std::map<std::string, int64_t> CountByPeer(const Hold& hold) {
  std::map<std::string, int64_t> counts;
  if (!hold.spec().placement.may_offload) return counts;
  for (const Hold::Slot& slot : hold.slots() | std::views::values) {
    if (hold.IsAtAPeer(slot.node)) ++counts[slot.node];
  }
  if (!hold.booking()) return counts;
  for (const std::string& node : hold.booking()->nodes) {
    if (hold.IsAtAPeer(node)) ++counts[node];
  }
  return counts;
}

// Null unless it is to the terms that the hold has, or is weighing.
const PeerAnswer* AnswerFrom(const Hold& hold, const std::string& node) {
  const std::vector<PeerAnswer>& answers = hold.reservation().status.peers;
  const auto answer = std::ranges::find(answers, node, &PeerAnswer::node);
  if (answer == answers.end()) return nullptr;
  std::optional<Hold::Booking> booking = hold.booking();
  if (!booking && hold.spec().firm) booking = {hold.Wish()};
  return answer->terms == api::DigestOfTerms(hold.spec().size, booking) ? &*answer : nullptr;
}

int64_t GrantedBy(const Hold& hold, const std::string& node) {
  const PeerAnswer* answer = AnswerFrom(hold, node);
  return answer != nullptr ? answer->granted : 0;
}

Hold::Problem Awaiting(const std::string& node, const PeerAnswer* answer) {
  if (answer == nullptr || answer->message.empty())
    return {kAwaitingPeer, fmt::format("the peer behind node {} has yet to answer", node)};
  return {kAwaitingPeer, fmt::format("at the peer behind node {}: {}", node, answer->message)};
}

int64_t CountThatFit(const Hold& hold, const api::ObjectMeta& node, const api::OfferTerms& terms) {
  int64_t count = 0;
  for (const api::RemoteRoom& room : *terms.rooms) {
    if (!api::AcceptsPlatform(hold.spec().placement, node, terms.platform, room.platform)) continue;
    int64_t times = api::Reservation::kMaxCount;
    for (const auto& [name, amount] : api::WithoutBandwidth(hold.spec().size))
      times = std::min(times, room.free[name] / amount);
    count += times * std::min(room.count, api::Reservation::kMaxCount);
  }
  return count;
}

// What is free there today says nothing of a window, so a firm hold asks all the same.
std::optional<std::string> WhyNotAsk(const Hold& hold, const api::ObjectMeta& node,
                                     const api::OfferTerms& terms, int64_t count) {
  if (!terms.takes_holds) return "takes no holds.";
  const PeerAnswer* answer = AnswerFrom(hold, node.name);
  const int64_t more = count - (answer != nullptr ? answer->granted : 0);
  if (more > 0 && answer != nullptr && answer->refused_at) return "says: " + answer->message;
  if (!hold.spec().firm && terms.rooms && more > CountThatFit(hold, node, terms))
    return "has no node with room for another.";
  return std::nullopt;
}

}  // namespace

bool HasRoomAtAPeer(const Hold& hold) { return !CountByPeer(hold).empty(); }

bool PeerStillSuits(const Cluster& cluster, const Hold& hold, NodeIndex node) {
  if (hold.likeness() != nullptr && WhyItStaysHome(hold.likeness()->pod, cluster.catalog))
    return false;
  const auto repels = [&](const api::Taint& taint) {
    return taint.key != api::kVirtualNodeTaint && taint.key != "node.kubernetes.io/not-ready" &&
           taint.key != "node.kubernetes.io/unreachable" &&
           (taint.key == api::kOfferEndedKey || hold.spec().placement.IsRepelledBy({&taint, 1}));
  };
  const api::Node& it = *cluster.nodes().At(node);
  return hold.terms.may_offload && !it.unschedulable && std::ranges::none_of(it.taints, repels);
}

void HeedRefusals(Hold& hold) {
  for (const auto& [node, count] : CountByPeer(hold)) {
    const PeerAnswer* answer = AnswerFrom(hold, node);
    if (answer == nullptr || !answer->refused_at || count <= answer->granted) continue;
    int64_t excess = count - answer->granted;
    if (hold.booking()) {
      Hold::Booking booking = *hold.booking();
      std::erase_if(booking.nodes,
                    [&](const std::string& it) { return it == answer->node && excess-- > 0; });
      hold.Book(std::move(booking));
      hold.is_doubted = true;
    }
    const std::vector<Hold::Slot> slots = hold.UnspentSlots();
    for (const Hold::Slot& slot : slots | std::views::reverse) {
      if (slot.node == node && hold.IsIdle(slot) && excess-- > 0) hold.Drop(slot.id);
    }
  }
}

void NoteGrants(Cluster& cluster, Hold& hold) {
  std::map<std::string, int64_t> left = CountByPeer(hold);
  for (auto& [node, granted] : left) granted = GrantedBy(hold, node);
  const std::set<int64_t> before = std::exchange(hold.awaiting_peers, {});
  for (const auto& [id, slot] : hold.slots()) {
    int64_t* granted = api::Find(left, slot.node);
    if (granted == nullptr) continue;
    if (--*granted < 0) {
      hold.awaiting_peers.insert(id);
    } else if (before.contains(id)) {
      cluster.changes.push_back({Change::Kind::kSlotOpened, *cluster.nodes().Find(slot.node)});
    }
  }
}

std::string KeepNearestSites(const Cluster& cluster, const Hold& hold,
                             const std::vector<std::string>& planned,
                             std::vector<NodeIndex>& nodes) {
  const auto is_virtual = [&](NodeIndex it) {
    return api::IsVirtualNode(cluster.nodes().At(it)->meta);
  };
  if (!std::ranges::all_of(nodes, is_virtual)) {
    std::erase_if(nodes, is_virtual);
    return {};
  }
  std::string why;
  double lowest = std::numeric_limits<double>::infinity();
  for (const NodeIndex node : std::exchange(nodes, {})) {
    const api::ObjectMeta& meta = cluster.nodes().At(node)->meta;
    const api::OfferTerms terms = api::OfferTerms::Of(meta);
    // A firm hold plans its idle slots anew.
    const auto stays_there = [&](const Hold::Slot& it) {
      return it.node == meta.name && !(hold.spec().firm && hold.IsMovable(it));
    };
    const int64_t count = std::ranges::count_if(hold.slots() | std::views::values, stays_there) +
                          std::ranges::count(planned, meta.name) + 1;
    if (const auto obstacle = WhyNotAsk(hold, meta, terms, count)) {
      why += fmt::format(" The peer behind node {} {}", meta.name, *obstacle);
      continue;
    }
    const double cost = terms.HourlyCost(hold.spec().size);
    if (cost < lowest) nodes.clear();
    if (cost <= lowest) nodes.push_back(node);
    lowest = std::min(lowest, cost);
  }
  return why;
}

std::vector<std::string> PeersByCost(const Cluster& cluster, const Hold& hold) {
  std::set<std::pair<double, std::string>> peers;
  for (const NodeIndex node : FeasibleNodes(cluster.nodes()).Survivors()) {
    const api::ObjectMeta& meta = cluster.nodes().At(node)->meta;
    if (api::IsVirtualNode(meta))
      peers.emplace(api::OfferTerms::Of(meta).HourlyCost(hold.spec().size), meta.name);
  }
  const auto names = peers | std::views::values;
  return {names.begin(), names.end()};
}

std::optional<Hold::Problem> WhyNotGranted(const Hold& hold) {
  for (const auto& [node, count] : CountByPeer(hold)) {
    if (GrantedBy(hold, node) < count) return Awaiting(node, AnswerFrom(hold, node));
  }
  return std::nullopt;
}

std::optional<Hold::Problem> WhyNotReadyAtPeers(const Hold& hold) {
  for (const auto& [node, count] : CountByPeer(hold)) {
    const auto is_open_there = [&, &name = node](const Hold::Slot& it) {
      return it.node == name && !hold.IsSpent(it);
    };
    if (std::ranges::none_of(hold.slots() | std::views::values, is_open_there)) continue;
    const PeerAnswer* answer = AnswerFrom(hold, node);
    if (answer == nullptr || !answer->ready || answer->granted < count)
      return Awaiting(node, answer);
  }
  return std::nullopt;
}

std::vector<PeerAnswer> AnswersToKeep(const Hold& hold) {
  std::vector<PeerAnswer> answers = hold.reservation().status.peers;
  if (answers.empty()) return answers;
  std::map<std::string, int64_t> counts = CountByPeer(hold);
  for (PeerAnswer& it : answers) it.granted = std::min(it.granted, counts[it.node]);
  std::erase_if(answers, [&](const PeerAnswer& it) {
    return counts[it.node] == 0 && !(it.refused_at && hold.IsAtAPeer(it.node));
  });
  return answers;
}

}  // namespace berth::scheduler
