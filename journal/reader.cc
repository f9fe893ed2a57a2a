#include "journal/reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "api/reservation.h"
#include "journal/batch.h"
#include "journal/excerpt_reader.h"
#include "journal/schema.h"
#include "journal/workload_filter.h"

namespace berth::journal {
namespace {

// A journal that ends less than this long ago is taken to be waiting for its next batch.
constexpr Duration kWritingLag = std::chrono::seconds(5);

struct Unit {
  std::string_view name;
  double amount;
};

Unit UnitOf(std::string_view resource) {
  if (resource == api::kCpu) return {"core", 1000};
  if (resource == api::kSlotEgress || resource == api::kSlotIngress) return {"Mbit/s", 1e6};
  const bool in_bytes = resource == api::kMemory || resource == api::kEphemeralStorage ||
                        resource.starts_with("hugepages-");
  return in_bytes ? Unit{"GiB", 1 << 30} : Unit{"unit", 1};
}

// Periods overlap when a leader learns late that it was deposed, or clocks differ. Each moment goes
// to the one that began last, so nothing counts twice. The pieces are in order.
std::vector<Period> WithoutOverlaps(const std::vector<Period>& periods) {
  std::vector<Period> pieces;
  for (const Period& later : periods) {
    std::vector<Period> tails;
    for (auto it = pieces.rbegin(); it != pieces.rend() && it->until > later.since; ++it) {
      if (it->until > later.until) {
        tails.insert(tails.begin(), {it->id, std::max(it->since, later.until), it->until});
      }
      it->until = later.since;
    }
    while (!pieces.empty() && pieces.back().since > later.since) pieces.pop_back();
    pieces.push_back(later);
    pieces.insert(pieces.end(), tails.begin(), tails.end());
  }
  return pieces;
}

std::vector<Gap> GapsBetween(const std::vector<Period>& periods, Time since, Time until) {
  std::vector<Gap> gaps;
  Time known_until = since;
  const auto add_gap = [&](Time end, std::string_view cause, int64_t dropped) {
    end = std::min(end, until);
    if (known_until < end) gaps.push_back({known_until, end, std::string(cause), dropped});
  };
  for (const Period& period : periods) {
    const bool first = &period == &periods.front();
    add_gap(period.since, first ? kNotKept : period.gap_cause, first ? 0 : period.dropped);
    known_until = std::max(known_until, period.until);
  }
  add_gap(until, periods.empty() ? kNotKept : kNotLeading, 0);
  return gaps;
}

Entry ReportedEntry(const Database::Row& row) {
  Entry entry = EntryInRow(row);
  MoveControllerOutOfMessage(entry);
  return entry;
}

// The newest first, as is the next.
void ReadEntriesOfObjects(Database& database, const Query& query, int64_t most, Report& report) {
  database.Run(
      R"(
      SELECT kind, namespace, name, uid, event, node, message, at FROM entries
      WHERE at >= ?1 AND at <= ?2 AND ?3 IN ('', namespace) AND ?4 IN ('', kind)
            AND ?5 IN ('', name) AND ?6 IN ('', node)
      ORDER BY at DESC, id DESC LIMIT ?7)",
      {report.since, report.until, query.ns, query.kind, query.name, query.node, most},
      [&](const Database::Row& row) { report.entries.push_back(ReportedEntry(row)); });
}

// SQL only narrows it down to the entries that mention the name.
void ReadEntriesOfWorkload(Database& database, const Query& query, int64_t most, Report& report) {
  const WorkloadFilter filter(query.kind, query.name);
  const auto keep = [&](const Database::Row& row) {
    if (std::ssize(report.entries) == most) return;
    Entry entry = ReportedEntry(row);
    if (filter.Admits(entry)) report.entries.push_back(std::move(entry));
  };
  database.Run(
      R"(
      SELECT kind, namespace, name, uid, event, node, message, at FROM entries
      WHERE at >= ?1 AND at <= ?2 AND ?3 IN ('', namespace)
            AND (instr(name, ?4) = 1 OR instr(message, '/' || ?4) > 0)
      ORDER BY at DESC, id DESC)",
      {report.since, report.until, query.ns, query.name}, keep);
}

void ReadEntries(Database& database, const Query& query, Report& report) {
  const int64_t limit = std::clamp<int64_t>(query.limit, 1, Query::kMostEntries);
  if (IsWorkloadKind(query.kind)) {
    ReadEntriesOfWorkload(database, query, limit + 1, report);
  } else {
    ReadEntriesOfObjects(database, query, limit + 1, report);
  }
  report.truncated = std::ssize(report.entries) > limit;
  if (report.truncated) report.entries.pop_back();
  std::ranges::reverse(report.entries);
}

// From sums of raw amounts to what is reported, without the noise of floating point.
UsageRow Finished(UsageRow row) {
  const Unit unit = UnitOf(row.resource);
  const auto round = [](double number) { return std::round(number * 1e6) / 1e6; };
  row.unit = unit.name;
  for (double* amount : {&row.held, &row.claimed, &row.idle, &row.offloaded, &row.lent}) {
    *amount = round(*amount / unit.amount);
  }
  row.cost = round(row.cost);
  return row;
}

std::vector<UsageRow> ReadUsage(Database& database, const Query& query,
                                const std::vector<Period>& periods, Time since, Time until) {
  const bool by_reservation = query.by == "reservation";
  const bool by_peer = query.by == "peer";
  std::map<std::array<std::string, 4>, UsageRow> sums;
  const auto add = [&](const Database::Row& row) {
    const double hours = Seconds(Duration(row.Integer(8))) / 3600;
    const std::array<std::string, 4> key = {by_peer ? "" : row.Text(0),
                                            by_reservation ? row.Text(1) : "",
                                            by_peer ? row.Text(2) : "", row.Text(3)};
    if (hours <= 0 || (by_reservation && key[1].empty()) || (by_peer && key[2].empty())) return;
    UsageRow& sum = sums.try_emplace(key, UsageRow{key[0], key[1], key[2], key[3]}).first->second;
    sum.held += row.Real(4) * hours;
    sum.claimed += row.Real(5) * hours;
    sum.idle += std::max(row.Real(4) - row.Real(5) - row.Real(9), 0.0) * hours;
    sum.offloaded += row.Real(6) * hours;
    sum.cost += row.Real(7) * hours;
    sum.lent += row.Real(9) * hours;
  };
  for (const Period& period : periods) {
    if (period.until <= since || period.since >= until) continue;
    database.Run(
        R"(
        SELECT namespace, reservation, peer, resource, held, claimed, offloaded, hourly_cost,
               min(coalesce(until, ?2), ?2) - max(since, ?1), lent
        FROM spans
        WHERE period = ?3 AND since < ?2 AND coalesce(until, ?2) > ?1 AND ?4 IN ('', namespace))",
        {std::max(since, period.since), std::min(until, period.until), period.id, query.ns}, add);
  }

  std::vector<UsageRow> rows;
  rows.reserve(sums.size());
  for (auto& [key, sum] : sums) rows.push_back(Finished(std::move(sum)));
  return rows;
}

Report Compile(Database& database, const Query& query, Time now) {
  const std::vector<Period> periods = WithoutOverlaps(ReadPeriods(database));
  const Time first = periods.empty() ? now : periods.front().since;
  const Time last = periods.empty() ? now : periods.back().until;
  const Time present = now - last < kWritingLag ? last : now;

  Report report{.topic = query.topic, .until = std::min(query.until.value_or(present), present)};
  report.since = std::min(query.since.value_or(first), report.until);
  if (query.topic == Query::Topic::kHistory) {
    ReadEntries(database, query, report);
    if (report.truncated) report.since = report.entries.front().at;
  } else {
    report.usage = ReadUsage(database, query, periods, report.since, report.until);
  }
  report.gaps = GapsBetween(periods, report.since, report.until);
  return report;
}

}  // namespace

Result<Report> ReadReport(const std::filesystem::path& path, const Query& query, Time now) {
  Database database(path, Database::Access::kRead);
  MakeReadable(database);
  Report report;
  database.Transact([&] { report = Compile(database, query, now); });
  if (database.status()) return report;
  return Fail("cannot read the journal {}: {}", path.string(), database.status().error().message);
}

}  // namespace berth::journal
