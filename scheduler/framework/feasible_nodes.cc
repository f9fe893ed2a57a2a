#include "scheduler/framework/feasible_nodes.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kNodesAreAvailable = " nodes are available: ";

// A message, taken apart around its NoNodesAvailable.
struct Rejections {
  static std::optional<Rejections> In(std::string_view message) {
    const size_t heading = message.find(kNodesAreAvailable);
    if (heading == std::string_view::npos) return std::nullopt;
    const std::string_view rest = message.substr(heading + kNodesAreAvailable.size());
    const size_t end = std::min(rest.find(". "), rest.size() - (rest.ends_with('.') ? 1 : 0));
    Rejections it{message.substr(0, message.rfind('/', heading)), {}, rest.substr(end)};
    for (const std::string_view entry : Split(rest.substr(0, end), ','))
      it.reasons.insert(
          entry.substr(std::min(entry.find_first_not_of(" 0123456789"), entry.size())));
    return it;
  }

  std::string_view before;
  std::set<std::string_view> reasons;
  std::string_view after;
};

}  // namespace

FeasibleNodes::FeasibleNodes(const NodeTable& nodes, NodeIndex first, NodeIndex end)
    : first_(first),
      open_(nodes.Present().begin() + first, nodes.Present().begin() + end),
      cures_(end - first) {}

void FeasibleNodes::Count(std::string_view reason, size_t nodes) {
  rejections_ += nodes;
  if (nodes != 0 && !reason.empty()) reasons_[std::string(reason)] += nodes;
}

FeasibleNodes::FeasibleNodes(const NodeTable& nodes, std::span<const NodeIndex> among)
    : FeasibleNodes(nodes) {
  std::vector<uint8_t> is_out(nodes.rows(), 1);
  for (const NodeIndex node : among) is_out[node] = 0;
  Reject("node(s) were not asked about", Cure::kNone, [&](NodeIndex node) { return is_out[node]; });
  DropRejected();
}

void FeasibleNodes::DropRejected() {
  if (std::exchange(dropped_at_, rejections_) == rejections_) return;
  Vectorized([open = std::span(open_), cures = std::span(cures_)] {
    for (size_t i = 0; i < open.size(); ++i) open[i] &= cures[i] == 0 ? 1 : 0;
  });
}

void FeasibleNodes::Absorb(const FeasibleNodes& one) {
  if (one.open_[0] != 0) return;
  open_[one.first_ - first_] = 0;
  cures_[one.first_ - first_] = one.cures_[0];
  for (const auto& [reason, count] : one.reasons_) reasons_[reason] += count;
}

std::vector<NodeIndex> FeasibleNodes::Survivors() const {
  if (open_.empty() || std::memchr(open_.data(), 0, open_.size()) != nullptr)
    return Where(open_, 1);
  std::vector<NodeIndex> all(open_.size());
  Vectorized([all = std::span(all), first = first_] { std::iota(all.begin(), all.end(), first); });
  return all;
}

std::vector<NodeIndex> FeasibleNodes::CurableByEviction() const {
  return Where(cures_, static_cast<uint8_t>(Cure::kEviction));
}

std::vector<NodeIndex> FeasibleNodes::Where(const std::vector<uint8_t>& column,
                                            uint8_t value) const {
  std::vector<NodeIndex> nodes(column.size());
  const NodeIndex first = first_;
  size_t count = 0;
  for (NodeIndex i = 0; i < column.size(); ++i) {
    nodes[count] = first + i;
    count += column[i] == value ? 1 : 0;
  }
  nodes.resize(count);
  return nodes;
}

std::string NoNodesAvailable(size_t nodes, const FeasibleNodes::Histogram& reasons) {
  std::vector<std::string> entries;
  for (const auto& [reason, count] : reasons)
    entries.push_back(fmt::format("{} {}", count, reason));
  std::ranges::sort(entries);  // As text, like kube-scheduler: 10 comes before 2.
  return fmt::format("0/{}{}{}.", nodes, kNodesAreAvailable, Join(entries, ", "));
}

bool GivesTheSameReasons(std::string_view before, std::string_view now) {
  const std::optional<Rejections> old = Rejections::In(before);
  const std::optional<Rejections> fresh = Rejections::In(now);
  return old && fresh && old->before == fresh->before && old->after == fresh->after &&
         std::ranges::includes(fresh->reasons, old->reasons);
}

}  // namespace berth::scheduler
