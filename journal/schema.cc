#include "journal/schema.h"

namespace berth::journal {
namespace {

constexpr int64_t kApplicationId = 0x42525448;  // "BRTH"

// Times are microseconds since 1970. A span without an end lasts as long as its period.
constexpr const char* kFirstVersion = R"(
CREATE TABLE periods (
  id INTEGER PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL,
  gap_cause TEXT NOT NULL, dropped INTEGER NOT NULL) STRICT;

CREATE TABLE entries (
  id INTEGER PRIMARY KEY, at INTEGER NOT NULL,
  kind TEXT NOT NULL, namespace TEXT NOT NULL, name TEXT NOT NULL, uid TEXT NOT NULL,
  event TEXT NOT NULL, node TEXT NOT NULL, message TEXT NOT NULL) STRICT;
CREATE INDEX entries_by_time ON entries (at);

CREATE TABLE spans (
  id INTEGER PRIMARY KEY, source TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER,
  namespace TEXT NOT NULL, reservation TEXT NOT NULL, peer TEXT NOT NULL, resource TEXT NOT NULL,
  held INTEGER NOT NULL, claimed INTEGER NOT NULL, offloaded INTEGER NOT NULL,
  hourly_cost REAL NOT NULL) STRICT;
CREATE INDEX open_spans ON spans (source) WHERE until IS NULL;
CREATE INDEX spans_by_end ON spans (until) WHERE until IS NOT NULL;
)";

// Each record names its period, whose id is unique among all files, so that journals can be merged.
// Nothing from before `outgrown` is copied, since it was dropped for lack of room.
constexpr const char* kSecondVersion = R"(
ALTER TABLE entries ADD COLUMN period INTEGER NOT NULL DEFAULT 0;
ALTER TABLE spans ADD COLUMN period INTEGER NOT NULL DEFAULT 0;

CREATE INDEX periods_by_end ON periods (until);
UPDATE entries SET period = coalesce((
  SELECT since + id FROM periods WHERE until >= entries.at AND since <= entries.at
  ORDER BY until LIMIT 1), 0);
UPDATE spans SET period = coalesce((
  SELECT since + id FROM periods WHERE until >= spans.until AND since <= spans.until
  ORDER BY until LIMIT 1), (SELECT since + id FROM periods ORDER BY id DESC LIMIT 1), 0);
UPDATE periods SET id = since + id;

DROP INDEX open_spans;
CREATE INDEX open_spans ON spans (period, source) WHERE until IS NULL;
CREATE INDEX spans_by_start ON spans (period, since);

CREATE TABLE outgrown (at INTEGER NOT NULL) STRICT;
INSERT INTO outgrown VALUES (0);
)";

constexpr const char* kThirdVersion =
    "ALTER TABLE spans ADD COLUMN lent INTEGER NOT NULL DEFAULT 0";

int64_t CheckedVersion(Database& database, int64_t newest) {
  const int64_t version = database.Integer("PRAGMA user_version").value_or(0);
  if (database.Integer("PRAGMA application_id") != kApplicationId || version < 1) {
    database.Reject("it is not a journal of Berth's");
  } else if (version > newest) {
    database.Reject(fmt::format("it has version {}, from a newer Berth; this one knows version {}",
                                version, newest));
  }
  return version;
}

void CheckIntact(Database& database) {
  database.Run("PRAGMA quick_check(1)", {}, [&](const Database::Row& row) {
    if (row.Text(0) != "ok") database.Reject("it is damaged");
  });
}

// It reads the version again, as another Berth may have been quicker.
void Migrate(Database& database, const Migrations& migrations) {
  database.Transact([&] {
    int64_t version = database.Integer("PRAGMA user_version").value_or(0);
    for (; version < std::ssize(migrations); ++version) database.RunScript(migrations[version]);
    database.RunScript(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                   kApplicationId, version));
  });
}

}  // namespace

// Only ever append to this: files of every released version exist.
const Migrations& ReleasedMigrations() {
  static const Migrations kMigrations = {kFirstVersion, kSecondVersion, kThirdVersion};
  return kMigrations;
}

void CheckReadable(Database& database) {
  const int64_t newest = std::ssize(ReleasedMigrations());
  if (CheckedVersion(database, newest) < newest) {
    database.Reject("it has not been brought up to date");
  }
}

void MakeReadable(Database& database) {
  const int64_t newest = std::ssize(ReleasedMigrations());
  if (CheckedVersion(database, newest) == newest) return;
  database.MoveToMemory();
  Migrate(database, ReleasedMigrations());
}

void MakeWritable(Database& database, const std::filesystem::path& path,
                  const Migrations& migrations) {
  namespace fs = std::filesystem;
  database.Run("PRAGMA schema_version");  // Reading undoes a creation that was cut short.
  std::error_code ignored;
  int64_t version = 0;
  if (database.status() && fs::file_size(path, ignored) == 0) {
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write, ignored);
  } else {
    version = CheckedVersion(database, std::ssize(migrations));
    CheckIntact(database);
  }

  if (version < std::ssize(migrations)) Migrate(database, migrations);
  database.Run("PRAGMA journal_mode = WAL");
  database.Run("PRAGMA synchronous = NORMAL");  // A power cut may lose the end, but not the file.
  database.Run("PRAGMA journal_size_limit = 4194304");
}

}  // namespace berth::journal
