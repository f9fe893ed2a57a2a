// From the sink to a report, through a real file, on a clock that the test moves.

#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "e2e/lab/scratch.h"
#include "journal/reader.h"
#include "journal/report_codec.h"
#include "journal/schema.h"
#include "journal/writer.h"

namespace berth::journal {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t kGibibyte = 1 << 30;

// No file of this process can grow beyond `bytes` while this lives.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

class JournalFile : public testing::Test {
 protected:
  JournalFile() { Restart(); }

  // As a new leader would. What the last one had not written is lost.
  void Restart(Retention retention = {}, int64_t capacity = 10'000) {
    writer.reset();
    sink.emplace([this] { return now; }, capacity);
    writer.emplace(*sink, path, retention);
    sink->Begin();
  }

  void Pass(Duration span) {
    now += span;
    writer->Flush();
  }

  void Place(std::string pod, std::string message = "") {
    sink->Record({"Pod", "shop", std::move(pod), "uid", "Placed", "n1", std::move(message)});
  }

  void HoldCores(int64_t held, int64_t claimed = 0) {
    sink->Meter("launch", {{"shop", "launch", "", "cpu", held * 1000, claimed * 1000}});
  }

  Report History(const Query& query = {}) const { return ReadReport(path, query, now).value(); }
  Report Usage(Query query = {}) const {
    query.topic = Query::Topic::kUsage;
    return History(query);
  }

  std::vector<std::string> Names(const Query& query = {}) const {
    std::vector<std::string> names;
    for (const Entry& entry : History(query).entries) names.push_back(entry.name);
    return names;
  }

  void Tamper(const std::string& sql) const {
    Database database(path, Database::Access::kWrite);
    database.RunScript(sql);
    ASSERT_TRUE(database.status());
  }

  std::string ClosedJournal() {
    for (int i = 0; i < 500; ++i) Place("web", std::string(100, 'x'));
    Pass(minutes(1));
    Restart();
    return ReadFile(path).value();
  }

  void ExpectTheFileToBeLeftAlone() {
    const std::string before = ReadFile(path).value();
    for (int attempt = 0; attempt < 2; ++attempt) {
      Place("web");
      Pass(Writer::kRetryInterval);
      EXPECT_TRUE(writer->health().failing);
    }
    writer.reset();
    EXPECT_EQ(sink->dropped(), 2);
    EXPECT_TRUE(ReadFile(path).value() == before);
  }

  const std::unique_ptr<lab::Scratch> folder = lab::Scratch::Create().value();
  const std::filesystem::path path = *folder / "journal.db";
  const Time start = Time(std::chrono::days(20'000));
  Time now = start;
  std::optional<Backlog> sink;
  std::optional<Writer> writer;
};

TEST_F(JournalFile, AWorkloadsHistoryIsThatOfItsOwnPodsAndHolds) {
  const auto record = [&](std::string kind, std::string name, std::string controller) {
    sink->Record({.kind = std::move(kind),
                  .ns = "shop",
                  .name = std::move(name),
                  .message = "On n1",
                  .controller = std::move(controller)});
  };
  record("Pod", "db-0", "StatefulSet/db");
  record("Reservation", "db-0-0123456789", "StatefulSet/db");
  record("Pod", "db-admin-0", "StatefulSet/db-admin");
  record("Pod", "db-7c9f8d6b5-x2x2x", "ReplicaSet/db-7c9f8d6b5");
  record("Pod", "db-admin-7c9f8d6b5-x2x2x", "ReplicaSet/db-admin-7c9f8d6b5");
  record("Pod", "db-2-bbbbb", "Job/db");
  record("Pod", "db-2-ccccc", "Job/db-2");
  record("Pod", "db-29979840-ddddd", "Job/db-29979840");
  // As an older release wrote them.
  for (const char* name : {"db-1", "db-admin-1", "db-admin"}) record("Pod", name, "");
  for (const char* name : {"db-1-abcdef0123", "db-1"}) record("Reservation", name, "");
  Pass(minutes(1));

  const auto names = [&](const Query& query) {
    std::vector<std::string> found;
    for (const Entry& entry : History(query).entries) {
      EXPECT_EQ(entry.message, "On n1");
      found.push_back(entry.name);
    }
    return found;
  };
  EXPECT_THAT(names({.kind = "StatefulSet", .name = "db"}),
              ElementsAre("db-0", "db-0-0123456789", "db-1", "db-1-abcdef0123"));
  EXPECT_THAT(names({.kind = "Deployment", .name = "db"}), ElementsAre("db-7c9f8d6b5-x2x2x"));
  EXPECT_THAT(names({.kind = "Job", .name = "db"}), ElementsAre("db-2-bbbbb"));
  EXPECT_THAT(names({.kind = "CronJob", .name = "db"}), ElementsAre("db-29979840-ddddd"));
  EXPECT_THAT(names({.kind = "StatefulSet", .name = "d."}), IsEmpty());
  EXPECT_THAT(names({.ns = "lab", .kind = "StatefulSet", .name = "db"}), IsEmpty());
  EXPECT_TRUE(History({.kind = "StatefulSet", .name = "db", .limit = 3}).truncated);
}

TEST_F(JournalFile, UsageMatchesAWorkedScenario) {
  HoldCores(4);
  sink->Meter("cache", {{"shop", "cache", "", "memory", 8 * kGibibyte, 2 * kGibibyte}});
  Pass(hours(2));
  HoldCores(4, 3);
  sink->Meter("east", {{"ml", "", "east", "cpu", 0, 0, 6000, 1.5}});
  Pass(hours(1));
  sink->Meter("cache", {});
  Pass(minutes(30));
  sink->Meter("east", {});
  sink->Meter("launch", {});
  Pass(hours(5));

  // 6 cores at 1.5 for 1.5h; 4 cores for 3.5h, 3 of them claimed for 1.5h; 8 and 2 GiB for 3h.
  EXPECT_THAT(Usage().usage, ElementsAre(UsageRow{"ml", "", "", "cpu", "core", 0, 0, 0, 9, 2.25},
                                         UsageRow{"shop", "", "", "cpu", "core", 14, 4.5, 9.5},
                                         UsageRow{"shop", "", "", "memory", "GiB", 24, 6, 18}));
  EXPECT_THAT(Usage().gaps, IsEmpty());
  EXPECT_THAT(Usage({.by = "peer"}).usage,
              ElementsAre(UsageRow{"", "", "east", "cpu", "core", 0, 0, 0, 9, 2.25}));
  // An hour that has the claim in its middle.
  EXPECT_THAT(
      Usage({.since = start + minutes(90), .until = start + minutes(150), .by = "reservation"})
          .usage,
      ElementsAre(UsageRow{"shop", "cache", "", "memory", "GiB", 8, 2, 6},
                  UsageRow{"shop", "launch", "", "cpu", "core", 4, 1.5, 2.5}));
  EXPECT_EQ(Usage({.ns = "ml"}).usage.size(), 1);
}

TEST_F(JournalFile, TimeWithoutALeaderIsAGapAndIsNotCounted) {
  HoldCores(1);
  Pass(hours(1));
  now += hours(2);
  Restart();
  HoldCores(1);
  Pass(hours(4));
  now += hours(8);

  const Report report = Usage({.since = start - hours(1)});
  EXPECT_EQ(report.usage.at(0).held, 5);
  EXPECT_THAT(report.gaps, ElementsAre(Gap{start - hours(1), start, "NotKept"},
                                       Gap{start + hours(1), start + hours(3), "NotLeading"},
                                       Gap{start + hours(7), now, "NotLeading"}));
}

TEST_F(JournalFile, AStandbyWritesNothingButKnowsTheLevelsWhenItLeads) {
  sink.emplace([this] { return now; });
  HoldCores(2);
  Place("web");
  Pass(hours(1));
  EXPECT_FALSE(exists(path));
  sink->Begin();
  Pass(hours(3));
  EXPECT_EQ(Usage().usage.at(0).held, 6);
  EXPECT_THAT(Names(), IsEmpty());
}

TEST_F(JournalFile, AFullBacklogDropsRecordsAndTheNextPeriodStartsFromTheTruth) {
  Restart({}, 2);
  HoldCores(1);
  Place("kept");
  now += hours(1);
  Place("dropped");
  HoldCores(10);
  Pass(hours(1));
  Pass(hours(1));

  EXPECT_THAT(Names(), ElementsAre("kept"));
  EXPECT_EQ(sink->dropped(), 2);
  EXPECT_EQ(Usage().usage.at(0).held, 11);
  EXPECT_THAT(Usage().gaps, ElementsAre(Gap{start + hours(1), start + hours(2), "Overloaded", 2}));
}

TEST_F(JournalFile, ARefusalIsRecordedOnceAnHourForEachReason) {
  const auto refuse = [&](const std::string& pod, std::string why) {
    sink->RecordUnlessRepeated({"Pod", "shop", pod, pod, "Rejected", "", std::move(why)});
  };
  for (int nodes = 1; nodes < 50; ++nodes) {
    refuse("web", fmt::format("{} Insufficient cpu", nodes));
    refuse("web", "3 Insufficient memory");
    refuse("db", "3 Insufficient memory");
    Pass(minutes(1));
  }
  EXPECT_THAT(Names(), ElementsAre("web", "web", "db"));
  Pass(minutes(15));
  refuse("db", "3 Insufficient memory");
  Pass(minutes(1));
  EXPECT_THAT(Names(), ElementsAre("web", "web", "db", "db"));
}

TEST_F(JournalFile, HistoryIsFilteredAndANameIsOnlyText) {
  const std::string odd = "x' OR '1'='1";
  for (const std::string& pod : std::vector<std::string>{"a", odd, "c"}) {
    Place(pod);
    Pass(minutes(1));
  }
  EXPECT_THAT(Names({.name = odd}), ElementsAre(odd));
  EXPECT_THAT(Names({.name = "%"}), IsEmpty());
  EXPECT_THAT(Names({.ns = "other"}), IsEmpty());
  EXPECT_THAT(Names({.kind = "Reservation"}), IsEmpty());
  EXPECT_THAT(Names({.since = start + minutes(2), .node = "n1"}), ElementsAre("c"));
  EXPECT_THAT(Names({.limit = 2}), ElementsAre(odd, "c"));
  EXPECT_TRUE(History({.limit = 2}).truncated);
  EXPECT_FALSE(History({.limit = 3}).truncated);
}

TEST_F(JournalFile, ReportsAndRequestsSurviveTheWire) {
  HoldCores(3, 1);
  Place("web", "\"quoted\"");
  Pass(minutes(10));
  for (const Report& report : {History({.since = start - hours(1)}), Usage()}) {
    EXPECT_EQ(DecodeReport(EncodeReport(report)).value(), report);
  }
  const std::string request =
      EncodeRequest({"key", {Query::Topic::kUsage, start, now, "a", "b", "c", "d", 7, "peer"}});
  EXPECT_EQ(EncodeRequest(DecodeRequest(request).value()), request);
  EXPECT_FALSE(DecodeRequest(R"({"since": 3})"));
}

TEST_F(JournalFile, WhatIsTooOldGoesAndLeavesAGap) {
  Restart({.age = hours(10)});
  HoldCores(1);
  Place("old");
  Pass(hours(8));
  Place("new");
  Pass(hours(8));

  EXPECT_THAT(Names({.since = start}), ElementsAre("new"));
  EXPECT_EQ(Usage({.since = start}).usage.at(0).held, 10);
  EXPECT_THAT(Usage({.since = start}).gaps, ElementsAre(Gap{start, start + hours(6), "NotKept"}));
}

TEST_F(JournalFile, TheOldestGoWhenTheFileIsTooLarge) {
  constexpr int64_t kLimit = 1 << 20;
  Restart({.bytes = kLimit});
  for (int pod = 0; pod < 10'000; ++pod) {
    Place(std::to_string(pod), std::string(500, 'x'));
    if (pod % 100 == 99) Pass(minutes(1));
  }
  EXPECT_LE(writer->health().bytes, kLimit);
  writer.reset();
  EXPECT_LT(file_size(path), kLimit * 1.2);
  const std::vector<std::string> names = Names({.limit = Query::kMostEntries});
  EXPECT_GT(names.size(), 1000);
  EXPECT_EQ(names.back(), "9999");
}

TEST_F(JournalFile, AFullDiskLeavesTheFileWholeAndAGapUntilThereIsRoom) {
  Place("before");
  Pass(minutes(1));
  const std::string before = ReadFile(path).value();
  {
    const FullDisk full(file_size(*folder / "journal.db-wal"));
    for (int pod = 0; pod < 100; ++pod) Place("during", std::string(1000, 'x'));
    Pass(minutes(1));
  }
  EXPECT_TRUE(writer->health().failing);
  EXPECT_TRUE(ReadFile(path).value() == before);

  Place("after");
  Pass(minutes(1));
  EXPECT_FALSE(writer->health().failing);
  EXPECT_THAT(Names(), ElementsAre("before", "after"));
  EXPECT_THAT(History().gaps,
              ElementsAre(Gap{start + minutes(1), start + minutes(2), "WriteFailed", 100}));
}

TEST_F(JournalFile, ADamagedFileIsLeftAlone) {
  ASSERT_TRUE(folder->Write("journal.db", ClosedJournal().replace(10 * 4096, 4096, 4096, 'Z')));
  ExpectTheFileToBeLeftAlone();
}

TEST_F(JournalFile, AFileThatIsNoDatabaseIsLeftAlone) {
  for (const char* text : {"\n", "somebody's notes"}) {
    Restart();
    ASSERT_TRUE(folder->Write("journal.db", text));
    ExpectTheFileToBeLeftAlone();
    EXPECT_FALSE(ReadReport(path, {}, now));
  }
}

TEST_F(JournalFile, AnotherProgramsDatabaseIsLeftAlone) {
  Tamper("CREATE TABLE recipes (name); PRAGMA user_version = 1");
  ExpectTheFileToBeLeftAlone();
  EXPECT_THAT(ReadReport(path, {}, now).error().message, HasSubstr("not a journal"));
}

TEST_F(JournalFile, ANewerFileIsLeftAlone) {
  ClosedJournal();
  Tamper("PRAGMA user_version = 99");
  ExpectTheFileToBeLeftAlone();
  EXPECT_THAT(ReadReport(path, {}, now).error().message, HasSubstr("version 99, from a newer"));
}

TEST_F(JournalFile, ADeletedFileIsMadeAnew) {
  Pass(minutes(1));
  remove(path);
  Pass(minutes(1));
  Place("web");
  Pass(minutes(1));
  EXPECT_THAT(Names(), ElementsAre("web"));
}

TEST_F(JournalFile, TwoWritersCanShareAFile) {
  Pass(minutes(1));
  const Entry other{.name = "other", .at = now};
  ASSERT_TRUE(Store(path, {}).Write({Opening{now, kNotLeading}, {other}, {}, now}));
  Place("web");
  Pass(minutes(1));
  EXPECT_THAT(Names(), ElementsAre("other", "web"));
}

TEST_F(JournalFile, AMigrationKeepsTheRecordsAndHappensWhollyOrNotAtAll) {
  const std::string before = ClosedJournal();
  Migrations migrations = ReleasedMigrations();
  migrations.emplace_back("ALTER TABLE entries ADD COLUMN profile TEXT DEFAULT 'berth'");
  migrations.emplace_back("DROP TABLE no_such_table");
  {
    Database database(path, Database::Access::kWrite);
    MakeWritable(database, path, migrations);
    EXPECT_FALSE(database.status());
  }
  EXPECT_TRUE(ReadFile(path).value() == before);

  migrations.pop_back();
  Database database(path, Database::Access::kWrite);
  MakeWritable(database, path, migrations);
  EXPECT_EQ(database.Integer("PRAGMA user_version"), std::ssize(migrations));
  EXPECT_EQ(database.Integer("SELECT count(*) FROM entries WHERE profile = 'berth'"), 500);
}

TEST_F(JournalFile, LentRoomIsNotIdleAndBeforeItsWindowNotHeld) {
  sink->Meter("train", {{.ns = "ml", .resource = "cpu", .lent = 6000}});
  Pass(hours(2));
  sink->Meter("train",
              {{.ns = "ml", .resource = "cpu", .held = 8000, .claimed = 4000, .lent = 3000}});
  Pass(hours(1));
  const UsageRow expected{.ns = "ml",
                          .resource = "cpu",
                          .unit = "core",
                          .held = 8,
                          .claimed = 4,
                          .idle = 1,
                          .lent = 15};
  EXPECT_THAT(DecodeReport(EncodeReport(Usage()))->usage, ElementsAre(expected));
}

TEST_F(JournalFile, AFileOfFormatTwoIsReadAndThenMigrated) {
  HoldCores(2);
  Pass(hours(1));
  const Report before = Usage();
  ASSERT_EQ(before.usage.at(0).held, 2);
  writer.reset();
  Database(path, Database::Access::kWrite)
      .RunScript("ALTER TABLE spans DROP COLUMN lent; PRAGMA user_version = 2");
  ASSERT_EQ(Database(path, Database::Access::kRead).Integer("PRAGMA user_version"), 2);
  EXPECT_EQ(Usage(), before);

  Restart();
  sink->Meter("launch", {{.ns = "shop", .resource = "cpu", .held = 2000, .lent = 1000}});
  Pass(hours(1));
  EXPECT_EQ(Usage().usage.at(0).held, 4);
  EXPECT_EQ(Usage().usage.at(0).lent, 1);
}

}  // namespace
}  // namespace berth::journal
