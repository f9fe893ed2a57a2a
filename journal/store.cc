#include "journal/store.h"

#include <algorithm>
#include <random>

#include "journal/schema.h"

namespace berth::journal {
namespace {

// Pruning goes in steps, since the write-ahead log grows as large as a transaction.
constexpr std::string_view kEndOfOldestRecords = R"(
    SELECT max(at) FROM (
      SELECT at FROM entries UNION ALL SELECT until FROM spans WHERE until IS NOT NULL
      UNION ALL SELECT until FROM periods WHERE id != ? AND until < (SELECT max(until) FROM periods)
      ORDER BY 1 LIMIT 200))";

int64_t NewPeriodId() {
  std::random_device random("/dev/urandom");
  return std::uniform_int_distribution<int64_t>(1)(random);
}

}  // namespace

Store::Store(const std::filesystem::path& path, Retention retention)
    : database_(path, Database::Access::kWrite), retention_(retention) {
  MakeWritable(database_, path);
}

Result<> Store::Write(const Batch& batch) {
  Change([&] {
    if (const std::optional<Opening>& opening = batch.opening) {
      period_ = NewPeriodId();
      Add(Period{period_, opening->since, opening->since, std::string(opening->gap_cause),
                 opening->dropped});
    }
    if (!EndOf(period_)) database_.Reject("its present period was removed");
    for (const Entry& entry : batch.entries) Add(period_, entry);
    for (const Reading& reading : batch.readings) Add(reading);
    database_.Run("UPDATE periods SET until = ? WHERE id = ?", {batch.until, period_});
  });
  return status();
}

std::optional<Bookmark> Store::Lacks(const Period& period, Time now) {
  const Time outgrown(Duration(database_.Integer("SELECT at FROM outgrown").value_or(0)));
  const Time horizon = std::max(now - retention_.age, outgrown);
  const std::optional<Time> end = EndOf(period.id);
  if (period.until < horizon || end >= period.until) return std::nullopt;
  return Bookmark{period.id, end.value_or(horizon), end.has_value()};
}

Result<> Store::Merge(const Excerpt& excerpt) {
  const Period& period = excerpt.period;
  Change([&] {
    const std::optional<Time> end = EndOf(period.id);
    if (excerpt.continues ? end != period.since : end >= period.since) return;
    if (!excerpt.continues) {
      Forget(period.id);  // Retention has taken what lay between, and would take this next.
      Add(period);
    }
    Extend(excerpt);
  });
  return status();
}

Result<> Store::Prune(Time now) {
  const Time cutoff = now - retention_.age;
  while (const std::optional<int64_t> end = database_.Integer(kEndOfOldestRecords, {period_})) {
    const Time step(Duration(*end + 1));
    if (step > cutoff && UsedBytes() <= retention_.bytes) break;
    if (step > cutoff) database_.Run("UPDATE outgrown SET at = max(at, ?)", {step});
    ForgetBefore(step);
  }
  ForgetBefore(cutoff);
  return status();
}

int64_t Store::UsedBytes() {
  const auto read = [this](std::string_view sql) { return database_.Integer(sql).value_or(0); };
  return (read("PRAGMA page_count") - read("PRAGMA freelist_count")) * read("PRAGMA page_size");
}

void Store::Change(const std::function<void()>& work) {
  if (database_.HasMoved()) database_.Reject("it was moved or deleted");
  database_.Transact(work);
}

std::optional<Time> Store::EndOf(int64_t period) {
  const auto end = database_.Integer("SELECT until FROM periods WHERE id = ?", {period});
  return end ? std::optional(Time(Duration(*end))) : std::nullopt;
}

void Store::Add(const Period& period) {
  database_.Run("INSERT INTO periods (id, since, until, gap_cause, dropped) VALUES (?, ?, ?, ?, ?)",
                {period.id, period.since, period.until, period.gap_cause, period.dropped});
}

void Store::Add(int64_t period, const Entry& entry) {
  database_.Run(R"(
      INSERT INTO entries (period, at, kind, namespace, name, uid, event, node, message)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?))",
                {period, entry.at, entry.kind, entry.ns, entry.name, entry.uid, entry.event,
                 entry.node, entry.message});
}

void Store::Add(int64_t period, const Span& span) {
  const Level& level = span.level;
  const auto until = span.until ? Database::Parameter(*span.until) : Database::Parameter(nullptr);
  database_.Run(
      R"(
      INSERT INTO spans (period, source, since, until, namespace, reservation, peer, resource,
                         held, claimed, offloaded, hourly_cost, lent)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
      {period, span.source, span.since, until, level.ns, level.reservation, level.peer,
       level.resource, level.held, level.claimed, level.offloaded, level.hourly_cost, level.lent});
}

void Store::Add(const Reading& reading) {
  EndSpans(period_, reading.source, reading.at);
  for (const Level& level : *reading.levels) {
    Add(period_, Span{reading.source, reading.at, std::nullopt, level});
  }
}

void Store::EndSpans(int64_t period, const std::string& source, Time at) {
  database_.Run("UPDATE spans SET until = ? WHERE period = ? AND source = ? AND until IS NULL",
                {at, period, source});
}

// The excerpt repeats what we have of its first microsecond.
void Store::Extend(const Excerpt& excerpt) {
  const Period& period = excerpt.period;
  database_.Run("DELETE FROM entries WHERE period = ? AND at = ?", {period.id, period.since});
  database_.Run("DELETE FROM spans WHERE period = ? AND since = ?", {period.id, period.since});
  const auto is_known = [&](const Span& it) {
    return excerpt.continues && it.since < period.since;
  };
  for (const Span& span : excerpt.spans) {
    if (is_known(span) && span.until) EndSpans(period.id, span.source, *span.until);
  }
  for (const Span& span : excerpt.spans) {
    if (!is_known(span)) Add(period.id, span);
  }
  for (const Entry& entry : excerpt.entries) Add(period.id, entry);
  database_.Run("UPDATE periods SET until = ? WHERE id = ?", {period.until, period.id});
}

void Store::Forget(int64_t period) {
  if (!EndOf(period)) return;
  database_.Run("DELETE FROM entries WHERE period = ?", {period});
  database_.Run("DELETE FROM spans WHERE period = ?", {period});
  database_.Run("DELETE FROM periods WHERE id = ?", {period});
}

// The periods are cut too, so that reports show what has gone as a gap.
void Store::ForgetBefore(Time horizon) {
  Change([&] {
    database_.Run("DELETE FROM entries WHERE at < ?", {horizon});
    database_.Run("DELETE FROM spans WHERE until < ?", {horizon});
    database_.Run(
        "DELETE FROM spans WHERE period IN (SELECT id FROM periods WHERE until < ? AND id != ?)",
        {horizon, period_});
    database_.Run("DELETE FROM periods WHERE until < ? AND id != ?", {horizon, period_});
    database_.Run("UPDATE periods SET since = min(?1, until) WHERE since < ?1", {horizon});
  });
}

}  // namespace berth::journal
