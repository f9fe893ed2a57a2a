#include "cli/explain/phrases.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// Empty for a reason that only repeats what the numbers show.
std::string InPlainWords(std::string_view reason) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kPhrases = {{
      {"node(s) had devices reserved for other pods", "the devices that it needs are held"},
      {"Too many pods", "no place for another pod"},
      {"node(s) were unschedulable", "cordoned"},
      {"node(s) had untolerated taint(s)", "a taint that it doesn't tolerate"},
      {"node(s) didn't match Pod's node affinity/selector", "not in its node selector or affinity"},
      {"node(s) didn't satisfy plugin(s) [NodeAffinity]", "not named by its node affinity"},
      {"node(s) had no free slot for the pod", "no free slot, and it requires one"},
      {"node(s) didn't have free ports for the requested pod ports", "its host port is taken"},
      {"node(s) didn't match Pod's required features",
       "a kubelet that lacks a feature that it needs"},
  }};
  for (const auto& [technical, plain] : kPhrases) {
    if (reason == technical) return std::string(plain);
  }
  if (reason.ends_with(" reserved for other pods")) return "";
  for (const auto& [prefix, plain] :
       {std::pair<std::string_view, std::string>{"Insufficient ", "too little "},
        {"node(s) ", ""},
        {"virtual node(s) ", "virtual, and "}}) {
    if (reason.starts_with(prefix)) return plain + std::string(reason.substr(prefix.size()));
  }
  return std::string(reason);
}

std::string DescribeShortage(const scheduler::Shortage& shortage, Time now) {
  const auto show = [&](int64_t amount) { return ShowAmount(shortage.resource, amount); };
  std::string text = "wants " + ShowAmountOf(shortage.resource, shortage.wanted);
  if (shortage.usage.total == 0) return text + ", the node has none";
  text += fmt::format(", {} free", show(shortage.usage.free));
  if (shortage.wanted > shortage.usage.total) text += " of only " + show(shortage.usage.total);
  for (const scheduler::Holding& it : shortage.holdings | std::views::take(2)) {
    text += fmt::format(", {} {} by {}{}{}", show(it.amount), it.from ? "booked" : "held",
                        it.reservation, it.from ? " from " + ShowMoment(*it.from, now) : "",
                        it.until ? " until " + ShowMoment(*it.until, now) : "");
  }
  const scheduler::Usage& usage = shortage.usage;
  const bool names_all = shortage.holdings.size() <= 2;
  if (!names_all && usage.held > 0) text += fmt::format(", {} held in all", show(usage.held));
  // While Berth is down, only a shield tells of bookings.
  if (usage.booked > 0 &&
      (!names_all || shortage.holdings.empty() || !shortage.holdings.back().from)) {
    text += fmt::format(", {} booked in all", show(usage.booked));
  }
  return text;
}

std::string DescribeLowering(const scheduler::Edit& edit) {
  const std::string amount =
      api::Resources{{edit.subject, edit.amount}}.ToList().at(edit.subject).ToString();
  return fmt::format("lower the {} request to {}", ShowResource(edit.subject), amount);
}

std::string DescribeEdit(const scheduler::Edit& edit) {
  switch (edit.kind) {
    using enum scheduler::Edit::Kind;
    case kUncordon:
      return "uncordon the node";
    case kTolerate:
      return fmt::format(edit.subject.starts_with("node.kubernetes.io/")
                             ? fmt::runtime("mend what gives the node its taint {}")
                             : fmt::runtime("tolerate the taint {}"),
                         edit.subject);
    case kDropSelector:
      return fmt::format("drop {} from the nodeSelector", edit.subject);
    case kDropNodeAffinity:
      return "drop the required node affinity";
    case kDropPodAffinity:
      return "make the pod affinity or anti-affinity preferred";
    case kDropSpread:
      return "make the topology spread ScheduleAnyway";
    case kDropHostPorts:
      return "use another host port";
    case kDropClaimPolicy:
      return "drop the annotation berth.dev/claim";
    case kLowerRequest:
      return DescribeLowering(edit);
    case kEndReservation:
      return "end Reservation " + edit.subject;
    case kMovePod:
      return fmt::format("move pod {} away", edit.subject);
    case kSetDeadline:
      return fmt::format(
          "set activeDeadlineSeconds to at most {} ({}), so that it ends before the room is needed",
          edit.amount, ShowSpan(std::chrono::seconds(edit.amount)));
    case kBorrow:
      return fmt::format(
          R"(annotate it berth.dev/borrow: "true", to use the room of {} until that evicts it)",
          edit.subject);
    case kShortenGrace:
      return fmt::format("lower terminationGracePeriodSeconds to {}, as the lender demands",
                         edit.amount);
  }
  return "";
}

// The counts and reasons in "0/3 nodes are available: 1 Too many pods, 2 Insufficient cpu. …".
std::vector<std::pair<int64_t, std::string>> ReasonsIn(std::string_view message) {
  constexpr std::string_view kLead = " nodes are available: ";
  const size_t lead = message.find(kLead);
  if (lead == std::string_view::npos) return {};
  message.remove_prefix(lead + kLead.size());
  message = message.substr(0, message.find(". "));
  if (message.ends_with('.')) message.remove_suffix(1);

  std::vector<std::pair<int64_t, std::string>> reasons;
  for (const std::string_view piece : Split(message, ',')) {
    const std::string_view text = Trim(piece);
    const size_t space = text.find(' ');
    const std::optional<int64_t> count = ParseInteger(text.substr(0, space));
    if (count && space != std::string_view::npos) {
      reasons.emplace_back(*count, text.substr(space + 1));
    } else if (reasons.empty()) {
      return {};
    } else {
      reasons.back().second.append(",").append(piece);  // A comma within a reason.
    }
  }
  return reasons;
}

}  // namespace

std::vector<RejectedGroup> GroupByReason(const scheduler::Diagnosis& diagnosis) {
  std::vector<RejectedGroup> groups;
  for (const scheduler::Obstacles& node : diagnosis.rejected) {
    std::vector<std::string> phrases;
    std::ranges::transform(node.reasons, std::back_inserter(phrases), InPlainWords);
    std::erase(phrases, "");
    const std::string why = ShowList(phrases, phrases.size());
    auto group = std::ranges::find(groups, why, &RejectedGroup::why);
    if (group == groups.end()) group = groups.insert(group, {why});
    group->nodes.push_back(&node);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& it) { return it.nodes.size(); });
  return groups;
}

std::string DescribeRejections(const scheduler::Diagnosis& diagnosis) {
  const std::vector<RejectedGroup> groups = GroupByReason(diagnosis);
  if (groups.size() == 1) return groups[0].why;
  std::vector<std::string> parts;
  for (const auto& [why, nodes] : groups | std::views::take(3)) {
    parts.push_back(fmt::format("{} ({})", why, nodes.size()));
  }
  return Join(parts, "; ") + (groups.size() > parts.size() ? "; and more" : "");
}

std::string DescribeObstacles(const scheduler::Obstacles& obstacles, Time now) {
  std::vector<std::string> parts;
  if (obstacles.cordoned) parts.emplace_back("cordoned");
  for (const api::Taint& taint : obstacles.taints) {
    parts.push_back("tainted " + taint.key + (taint.value.empty() ? "" : "=" + taint.value));
  }
  parts.erase(std::ranges::unique(parts).begin(), parts.end());  // One taint, with two effects.
  for (const auto& [key, value] : obstacles.missing_labels) {
    parts.push_back(fmt::format("lacks the label {}={}", key, value));
  }
  for (const scheduler::Shortage& it : obstacles.shortages)
    parts.push_back(DescribeShortage(it, now));
  return Join(parts, "; ");
}

std::string DescribeBarriers(const scheduler::Obstacles& obstacles) {
  scheduler::Obstacles rest = obstacles;
  rest.shortages.clear();
  if (std::string details = DescribeObstacles(rest, Time()); !details.empty()) return details;
  std::vector<std::string> phrases;
  for (const std::string& reason : obstacles.reasons) {
    const bool is_of_room = reason.starts_with("Insufficient ") || reason == "Too many pods";
    if (!is_of_room || obstacles.shortages.empty()) phrases.push_back(InPlainWords(reason));
  }
  std::erase(phrases, "");
  return Join(phrases, "; ");
}

bool ListsNodes(std::string_view message) { return !ReasonsIn(message).empty(); }

std::string DescribeSchedulerMessage(std::string_view message) {
  std::vector<std::string> parts;
  for (const auto& [count, reason] : ReasonsIn(message)) {
    std::string plain = InPlainWords(reason);
    if (plain.empty()) {  // No numbers show it here.
      constexpr std::string_view kHad = "node(s) had ";
      plain = reason.substr(reason.starts_with(kHad) ? kHad.size() : 0);
    }
    parts.push_back(fmt::format("{} ({})", plain, Count(count, "node")));
  }
  return Join(parts, "; ");
}

std::string AsSentence(std::string text) {
  if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
  return text;
}

std::string DescribeRemedy(const scheduler::Remedy& remedy) {
  std::vector<std::string> steps;
  std::ranges::transform(remedy.edits, std::back_inserter(steps), DescribeEdit);
  std::string text = ShowList(steps, steps.size());
  text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

}  // namespace berth::cli
