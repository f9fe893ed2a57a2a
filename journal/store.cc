#include "journal/store.h"

#include "journal/schema.h"

namespace berth::journal {
namespace {

constexpr std::string_view kLastPeriod = "SELECT max(id) FROM periods";

// Pruning goes in steps, since the write-ahead log grows as large as a transaction.
constexpr std::string_view kEndOfOldestRecords = R"(
    SELECT max(at) FROM (
      SELECT at FROM entries UNION ALL SELECT until FROM spans WHERE until IS NOT NULL
      ORDER BY 1 LIMIT 200))";

}  // namespace

Store::Store(const std::filesystem::path& path, Retention retention)
    : database_(path, Database::Access::kWrite), retention_(retention) {
  MakeWritable(database_, path);
}

Result<> Store::Write(const Batch& batch) {
  if (database_.HasMoved()) database_.Reject("it was moved or deleted");
  database_.Transact([&] {
    if (batch.opening) OpenPeriod(*batch.opening);
    if (database_.Integer(kLastPeriod) != period_) database_.Reject("another Berth writes to it");
    for (const Entry& entry : batch.entries) Add(entry);
    for (const Reading& reading : batch.readings) Add(reading);
    database_.Run("UPDATE periods SET until = ? WHERE id = ?", {batch.until, period_.value_or(0)});
  });
  return database_.status();
}

Result<> Store::Prune(Time now) {
  const Time cutoff = now - retention_.age;
  while (const std::optional<int64_t> end = database_.Integer(kEndOfOldestRecords)) {
    const Time step(Duration(*end + 1));
    if (step > cutoff && UsedBytes() <= retention_.bytes) break;
    ForgetBefore(step);
  }
  ForgetBefore(cutoff);
  return database_.status();
}

int64_t Store::UsedBytes() {
  const auto read = [this](std::string_view sql) { return database_.Integer(sql).value_or(0); };
  return (read("PRAGMA page_count") - read("PRAGMA freelist_count")) * read("PRAGMA page_size");
}

void Store::OpenPeriod(const Opening& opening) {
  database_.Run(R"(
      UPDATE spans SET until = (SELECT until FROM periods ORDER BY id DESC LIMIT 1)
      WHERE until IS NULL)");
  database_.Run("INSERT INTO periods (since, until, gap_cause, dropped) VALUES (?1, ?1, ?2, ?3)",
                {opening.since, opening.gap_cause, opening.dropped});
  period_ = database_.Integer(kLastPeriod);
}

void Store::Add(const Entry& entry) {
  database_.Run(R"(
      INSERT INTO entries (at, kind, namespace, name, uid, event, node, message)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?))",
                {entry.at, entry.kind, entry.ns, entry.name, entry.uid, entry.event, entry.node,
                 entry.message});
}

void Store::Add(const Reading& reading) {
  database_.Run("UPDATE spans SET until = ? WHERE source = ? AND until IS NULL",
                {reading.at, reading.source});
  for (const Level& level : *reading.levels) {
    database_.Run(R"(
        INSERT INTO spans (source, since, namespace, reservation, peer, resource,
                           held, claimed, offloaded, hourly_cost)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
                  {reading.source, reading.at, level.ns, level.reservation, level.peer,
                   level.resource, level.held, level.claimed, level.offloaded, level.hourly_cost});
  }
}

// The periods are cut too, so that reports show what has gone as a gap.
void Store::ForgetBefore(Time horizon) {
  database_.Transact([&] {
    database_.Run("DELETE FROM entries WHERE at < ?", {horizon});
    database_.Run("DELETE FROM spans WHERE until < ?", {horizon});
    database_.Run("DELETE FROM periods WHERE until < ? AND id < ?", {horizon, period_.value_or(0)});
    database_.Run("UPDATE periods SET since = min(?1, until) WHERE since < ?1", {horizon});
  });
}

}  // namespace berth::journal
