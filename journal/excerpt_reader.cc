#include "journal/excerpt_reader.h"

#include <algorithm>

#include "journal/schema.h"

namespace berth::journal {
namespace {

// Later than the period's start, so that a copy always advances.
Time EndOfExcerpt(Database& database, const Period& rest, int64_t records) {
  const std::optional<int64_t> end = database.Integer(R"(
      SELECT at FROM entries WHERE period = ?1 AND at > ?2 AND at <= ?3
      UNION ALL SELECT since FROM spans WHERE period = ?1 AND since > ?2
      ORDER BY 1 LIMIT 1 OFFSET ?4)",
                                                      {rest.id, rest.since, rest.until, records});
  return end ? Time(Duration(*end)) : rest.until;
}

std::vector<Entry> EntriesOf(Database& database, const Period& period) {
  std::vector<Entry> entries;
  database.Run(R"(
      SELECT kind, namespace, name, uid, event, node, message, at FROM entries
      WHERE period = ? AND at BETWEEN ? AND ? ORDER BY at, id)",
               {period.id, period.since, period.until},
               [&](const Database::Row& row) { entries.push_back(EntryInRow(row)); });
  return entries;
}

std::vector<Span> SpansOf(Database& database, const Period& period, bool continues) {
  std::vector<Span> spans;
  const auto add_where = [&](std::string_view condition) {
    constexpr std::string_view kSelect = R"(
        SELECT source, since, iif(until <= ?3, until, NULL), namespace, reservation, peer, resource,
               held, claimed, offloaded, hourly_cost, lent
        FROM spans WHERE {})";
    database.Run(
        fmt::format(kSelect, condition), {period.id, period.since, period.until},
        [&](const Database::Row& row) {
          spans.push_back({row.Text(0),
                           row.Moment(1),
                           row.IsNull(2) ? std::nullopt : std::optional(row.Moment(2)),
                           {row.Text(3), row.Text(4), row.Text(5), row.Text(6), row.Integer(7),
                            row.Integer(8), row.Integer(9), row.Real(10), row.Integer(11)}});
        });
  };
  // A plus keeps SQLite from an index that would have it scan the whole period.
  add_where(continues ? "+period = ?1 AND +since < ?2 AND until BETWEEN ?2 AND ?3"
                      : "period = ?1 AND since < ?2 AND coalesce(until, ?3) >= ?2");
  add_where("period = ?1 AND since BETWEEN ?2 AND ?3");
  return spans;
}

Result<Excerpt> Extract(Database& database, const Bookmark& bookmark, int64_t records) {
  const std::vector<Period> periods = ReadPeriods(database);
  const auto kept = std::ranges::find(periods, bookmark.period, &Period::id);
  if (kept == periods.end() || kept->until < bookmark.at) {
    return Fail(Error{"retention has just removed that period", 410});
  }
  Period period = *kept;
  const bool continues = bookmark.continues && period.since <= bookmark.at;
  period.since = std::max(period.since, bookmark.at);
  period.until = EndOfExcerpt(database, period, records);
  return Excerpt{period, continues, EntriesOf(database, period),
                 SpansOf(database, period, continues)};
}

template <typename T, typename Read>
Result<T> ReadSnapshot(const std::filesystem::path& path, const Read& read) {
  Database database(path, Database::Access::kRead);
  Result<T> found;
  database.Transact([&] {
    CheckReadable(database);
    found = read(database);
  });
  if (!database.status()) return Fail(database.status().error());
  return found;
}

}  // namespace

Entry EntryInRow(const Database::Row& row) {
  return {row.Text(0), row.Text(1), row.Text(2), row.Text(3),
          row.Text(4), row.Text(5), row.Text(6), row.Moment(7)};
}

std::vector<Period> ReadPeriods(Database& database) {
  std::vector<Period> periods;
  database.Run("SELECT id, since, until, gap_cause, dropped FROM periods ORDER BY since, until", {},
               [&](const Database::Row& row) {
                 periods.push_back(
                     {row.Integer(0), row.Moment(1), row.Moment(2), row.Text(3), row.Integer(4)});
               });
  return periods;
}

Result<std::vector<Period>> ReadPeriods(const std::filesystem::path& path) {
  return ReadSnapshot<std::vector<Period>>(
      path, [](Database& database) { return ReadPeriods(database); });
}

Result<Excerpt> ReadExcerpt(const std::filesystem::path& path, const Bookmark& bookmark,
                            int64_t records) {
  return ReadSnapshot<Excerpt>(
      path, [&](Database& database) { return Extract(database, bookmark, records); });
}

}  // namespace berth::journal
