#include "cli/journal_reports/printing.h"

#include <algorithm>

#include <fmt/chrono.h>

#include "api/reservation.h"
#include "api/time.h"
#include "base/text.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "journal/batch.h"

namespace berth::cli {
namespace {

std::string ShowToTheSecond(Time time) { return fmt::format("{:%F %T}", InLocalZone(time)); }

std::string DescribeGap(const journal::Gap& gap) {
  std::string why = gap.cause;
  if (why == journal::kNotKept) why = "the journal doesn't go back so far";
  if (why == journal::kNotLeading) why = "no replica is known to have led";
  if (why == journal::kOverloaded) why = "records came faster than they were written";
  if (why == journal::kWriteFailed) why = "the file could not be written";
  if (gap.dropped > 0) why += "; " + Count(gap.dropped, "record") + " lost";
  const Duration length = gap.until - gap.since;
  return fmt::format("{}: {}", length < std::chrono::seconds(1) ? "under 1s" : ShowSpan(length),
                     why);
}

std::string DescribeGapWithStart(const journal::Gap& gap) {
  return fmt::format("from {}, a gap of {}", ShowToTheSecond(gap.since), DescribeGap(gap));
}

void WarnOfGaps(const journal::Report& report, const Console& console) {
  for (const journal::Gap& gap : report.gaps) console.Warn(DescribeGapWithStart(gap));
}

std::string ObjectOf(const journal::Entry& entry) {
  std::string kind = entry.kind;
  if (kind == "Pod") kind = "pod";
  if (kind == "Reservation") kind = "rsv";
  if (kind == "ResourceOffer") kind = "offer";
  if (kind == "Advertisement") kind = "adv";
  return kind + "/" + entry.name;
}

// Lines under the heading of their day.
class Timeline {
 public:
  explicit Timeline(const Console& console) : console_(console) {}

  void Say(Time at, const std::string& text, Style style) {
    const std::tm local = InLocalZone(at);
    if (const std::string day = fmt::format("{:%F}", local); day != day_) {
      console_.Say(day_ = day, "", Style::kBold);
    }
    console_.Say(text, console_.Paint(Style::kFaint, fmt::format("{:%T}  ", local)), style);
  }

 private:
  const Console& console_;
  std::string day_;
};

void PrintTimeline(const journal::Report& report, bool with_namespaces, const Console& console) {
  Timeline timeline(console);
  auto gap = report.gaps.begin();
  const auto say_gaps_before = [&](Time time) {
    for (; gap != report.gaps.end() && gap->since < time; ++gap) {
      timeline.Say(gap->since, "Gap of " + DescribeGap(*gap), Style::kCaution);
    }
  };
  for (const journal::Entry& entry : report.entries) {
    say_gaps_before(entry.at);
    const std::string ns = with_namespaces && !entry.ns.empty() ? entry.ns + " " : "";
    timeline.Say(entry.at,
                 fmt::format("{}{} {}{}{}", ns, ObjectOf(entry), entry.event,
                             entry.message.empty() ? "" : ": ", entry.message),
                 Style::kPlain);
  }
  say_gaps_before(Time::max());
}

Table::Row PrintableRow(Table::Row row) {
  for (std::string& cell : row) cell = cell.empty() ? "-" : Printable(cell);
  return row;
}

void PrintEntryTable(const journal::Report& report, const Console& console) {
  Table table({"TIME", "NAMESPACE", "OBJECT", "UID", "EVENT", "NODE", "MESSAGE"});
  for (const journal::Entry& it : report.entries) {
    table.Add(PrintableRow(
        {api::FormatTime(it.at), it.ns, ObjectOf(it), it.uid, it.event, it.node, it.message}));
  }
  if (!report.entries.empty()) table.Print(console.out);
  WarnOfGaps(report, console);
}

std::string ShowFigure(double figure, bool wide) {
  return figure == 0 ? "" : fmt::format("{:.{}f}", figure, wide ? 6 : 2);
}

void PrintUsageTable(const journal::Report& report, const std::string& by, bool wide,
                     const Console& console) {
  const auto any = [&](double journal::UsageRow::* figure) {
    return std::ranges::any_of(report.usage, [&](const auto& row) { return row.*figure != 0; });
  };
  const bool offloads =
      wide || by == "peer" || any(&journal::UsageRow::offloaded) || any(&journal::UsageRow::cost);
  const bool holds = wide || !offloads || any(&journal::UsageRow::held);
  const bool lends = wide || any(&journal::UsageRow::lent);
  const auto columns = [&](Table::Row all) {
    if (!offloads) all.resize(7);
    if (!lends) all.erase(all.begin() + 6);
    if (!holds) all.erase(all.begin() + 3, all.begin() + 6);
    return all;
  };
  const char* group = by == "peer" ? "PEER" : by == "reservation" ? "RESERVATION" : "NAMESPACE";
  Table table(columns(
      {group, "RESOURCE", "UNIT", ">HELD", ">CLAIMED", ">IDLE", ">LENT", ">OFFLOADED", ">COST"}));
  double cost = 0;
  for (const journal::UsageRow& it : report.usage) {
    const std::string name = it.ns + (it.reservation.empty() ? "" : "/") + it.reservation + it.peer;
    table.Add(columns(PrintableRow({name, std::string(ShowResource(it.resource)), it.unit + "-h",
                                    ShowFigure(it.held, wide), ShowFigure(it.claimed, wide),
                                    ShowFigure(it.idle, wide), ShowFigure(it.lent, wide),
                                    ShowFigure(it.offloaded, wide), ShowFigure(it.cost, wide)})));
    cost += it.cost;
  }
  table.Print(console.out);
  if (cost == 0) return;
  console.out << '\n';
  console.Say(fmt::format("Offloading cost {} {}.", ShowFigure(cost, wide),
                          by == "reservation" ? "for these Reservations" : "in all"));
}

// A spreadsheet would run a cell that starts like a formula.
std::string CsvCell(std::string_view text) {
  std::string cell = Printable(text);
  if (Trim(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void PrintHistory(const journal::Report& report, const journal::Query& query, bool wide,
                  const Console& console) {
  if (wide) {
    PrintEntryTable(report, console);
  } else {
    PrintTimeline(report, query.ns.empty(), console);
  }
  if (report.truncated) {
    console.Warn(fmt::format("these are only the newest {}; --limit shows more", query.limit));
  }
  if (!report.entries.empty()) return;
  console.err << (query.ns.empty() ? "No history found.\n"
                                   : "No history found in namespace " + Printable(query.ns) +
                                         "; -A looks in all.\n");
}

void PrintUsage(const journal::Report& report, const journal::Query& query, bool wide,
                const Console& console) {
  console.Say(fmt::format("From {} to {} ({})", ShowToTheSecond(report.since),
                          ShowToTheSecond(report.until), ShowSpan(report.until - report.since)),
              "", Style::kBold);
  console.out << '\n';
  if (report.usage.empty()) {
    console.Say("The journal has no usage for that time.");
  } else {
    PrintUsageTable(report, query.by, wide, console);
  }
  if (report.gaps.empty()) return;
  console.out << '\n';
  console.Say("Not counted:", "", Style::kCaution);
  for (const journal::Gap& gap : report.gaps) console.Say(DescribeGapWithStart(gap), "- ");
}

void PrintJournalCsv(const journal::Report& report, const Console& console) {
  console.out << "namespace,reservation,peer,resource,unit,"
                 "held_hours,claimed_hours,idle_hours,offloaded_hours,cost,lent_hours\n";
  for (const journal::UsageRow& it : report.usage) {
    console.out << fmt::format("{},{},{},{},{},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f}\n",
                               CsvCell(it.ns), CsvCell(it.reservation), CsvCell(it.peer),
                               CsvCell(it.resource), CsvCell(it.unit), it.held, it.claimed, it.idle,
                               it.offloaded, it.cost, it.lent);
  }
  WarnOfGaps(report, console);
}

}  // namespace berth::cli
