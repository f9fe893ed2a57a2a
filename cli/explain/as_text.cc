#include <algorithm>

#include "base/text.h"
#include "cli/explain/explanation.h"
#include "cli/explain/phrases.h"
#include "cli/output/table.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

constexpr size_t kNodesShown = 3;
constexpr size_t kEventsShown = 5;

void PrintHeading(const Console& console, std::string_view text) {
  console.out << '\n';
  console.Say(text, "", Style::kBold);
}

// A long label gets a line of its own.
void PrintLabelled(const Console& console, std::string_view label, size_t label_width,
                   std::string_view text) {
  constexpr size_t kWidest = 24;
  if (label_width <= kWidest)
    return console.Say(text, fmt::format("  {:<{}}  ", Printable(label), label_width));
  console.Say(label, "  ");
  console.Say(text, "    ");
}

void PrintGroup(const RejectedGroup& group, size_t most, Time now, const Console& console) {
  PrintHeading(console, fmt::format("{}: {}", Count(std::ssize(group.nodes), "node"), group.why));
  std::vector<std::pair<std::string, std::string>> detailed;
  std::vector<std::string> others;
  size_t width = 0;
  for (const scheduler::Obstacles* node : group.nodes) {
    std::string details = detailed.size() < most ? DescribeObstacles(*node, now) : "";
    if (details.empty() || details == group.why) {
      others.push_back(node->node);
      continue;
    }
    width = std::max(width, node->node.size());
    detailed.emplace_back(node->node, std::move(details));
  }
  for (const auto& [node, details] : detailed) PrintLabelled(console, node, width, details);
  if (others.empty()) return;
  console.Say(detailed.empty() ? ShowList(others, most)
                               : fmt::format("and {} more; -o wide shows all", others.size()),
              "  ");
}

// Plugins down and nodes across, as there are more plugins than fit a line.
void PrintScores(std::span<const scheduler::Candidate> best, const Console& console) {
  const bool numbered =
      std::ranges::any_of(best, [](const auto& it) { return it.node.size() > 13; });
  Table::Row headings = {"PLUGIN"};
  Table::Row totals = {"Total"};
  for (const scheduler::Candidate& it : best) {
    const std::string number = fmt::format("#{}", headings.size());
    if (numbered) console.Say(it.node, "  " + number + " ");
    headings.push_back(">" + (numbered ? number : Printable(it.node)));
    totals.push_back(console.Paint(Style::kBold, std::to_string(it.total)));
  }
  Table table(headings);
  for (size_t plugin = 0; plugin < best[0].scores.size(); ++plugin) {
    Table::Row row = {best[0].scores[plugin].first};
    for (const scheduler::Candidate& it : best)
      row.push_back(std::to_string(it.scores[plugin].second));
    table.Add(std::move(row));
  }
  table.Add(std::move(totals));
  table.Print(console.out, "  ");
  for (const scheduler::Candidate& it : best) {
    if (!it.reservation) continue;
    console.Say(
        fmt::format("{} has a slot of {}, which comes before any score.", it.node, *it.reservation),
        "  ");
  }
}

void PrintDiagnosis(const scheduler::Diagnosis& found, bool wide, Time now,
                    const Console& console) {
  const size_t most = wide ? found.nodes : kNodesShown;
  for (const RejectedGroup& group : GroupByReason(found)) PrintGroup(group, most, now, console);

  const std::span<const scheduler::Candidate> all = found.candidates;
  for (size_t first = 0; first < std::min(all.size(), most); first += kNodesShown) {
    PrintHeading(console, first == 0 ? "Scores of the best nodes" : "The next best");
    PrintScores(all.subspan(first, std::min(kNodesShown, all.size() - first)), console);
  }
}

void PrintWaysOut(const Explanation& it, const Console& console) {
  std::vector<std::string> ways = it.advice;
  const std::optional<scheduler::Diagnosis>& found = it.diagnosis;
  if (found && found->candidates.empty() && !found->guest && !found->preemption &&
      !found->awaits_victims) {
    for (const scheduler::Remedy& remedy : found->remedies) {
      ways.push_back(fmt::format("{}: then it fits on {}.", DescribeRemedy(remedy), remedy.node));
    }
    if (ways.empty() && !found->rejected.empty()) ways.push_back(it.last_resort);
  }
  if (ways.empty()) return;
  PrintHeading(console, ways.size() == 1 ? "To make it fit" : "To make it fit, do one of these");
  for (const std::string& way : ways) console.Say(way, "  - ");
}

void PrintRecord(const Explanation& it, Time now, const Console& console) {
  if (!it.conditions.empty()) PrintHeading(console, "Conditions");
  for (const api::Condition& condition : it.conditions) {
    const std::string& why = condition.message.empty() ? condition.reason : condition.message;
    console.Say(
        fmt::format("{}={}{}{}", condition.type, condition.status, why.empty() ? "" : ": ", why),
        "  - ");
  }
  if (!it.events.empty()) PrintHeading(console, "Latest Events");
  for (const auto& event : std::span(it.events).last(std::min(it.events.size(), kEventsShown))) {
    console.Say(
        fmt::format("{} ago, {}: {}", ShowSpan(now - event.last_seen), event.reason, event.message),
        "  - ");
  }
}

}  // namespace

void PrintAsText(const Explanation& it, bool wide, Time now, const Console& console) {
  console.Say(it.summary, "", it.mood);
  if (!it.notes.empty()) console.out << '\n';
  for (const std::string& note : it.notes) console.Say(note);
  if (it.diagnosis) PrintDiagnosis(*it.diagnosis, wide, now, console);
  PrintWaysOut(it, console);
  if (wide || !it.diagnosis || it.is_offloaded) PrintRecord(it, now, console);
}

}  // namespace berth::cli
