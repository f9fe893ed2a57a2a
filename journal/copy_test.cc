// Replicas that copy each other's journals, on a clock that the test moves.

#include <random>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "e2e/lab/paths.h"
#include "e2e/lab/scratch.h"
#include "journal/copy_codec.h"
#include "journal/excerpt_reader.h"
#include "journal/reader.h"
#include "journal/report_codec.h"
#include "journal/writer.h"

namespace berth::journal {
namespace {

using std::chrono::hours;
using testing::ElementsAre;

class Replica {
 public:
  explicit Replica(const Time& now, Retention retention = {}) : now_(now), retention_(retention) {}

  const std::filesystem::path& path() const { return path_; }

  void Lead() {
    writer_.reset();
    sink_.emplace([this] { return now_; });
    writer_.emplace(*sink_, path_, retention_);
    sink_->Begin();
  }

  void Place(std::string pod, std::string message = "") {
    sink_->Record({"Pod", "shop", std::move(pod), "uid", "Placed", "n1", std::move(message)});
  }

  void HoldCores(int64_t cores, const std::string& name = "launch") {
    const Levels levels = {{"shop", name, "", "cpu", cores * 1000, 0, 0, 0.1, cores * 250},
                           {"shop", name, "", "memory", cores << 30}};
    sink_->Meter(name, cores == 0 ? Levels() : levels);
  }

  void Flush() {
    writer_->Flush();
    ASSERT_FALSE(writer_->health().failing);
  }

  // What a follower does, without the network. Returns how many excerpts it took.
  int CopyFrom(const std::filesystem::path& other, int64_t records = 2000, int most = 10'000) {
    Store store(path_, retention_);
    int taken = 0;
    const auto periods = DecodePeriods(EncodePeriods(ReadPeriods(other).value()));
    for (const Period& period : *periods) {
      for (; taken < most && store.Lacks(period, now_); ++taken) {
        const std::string request = EncodeCopyRequest({"key", store.Lacks(period, now_)});
        const auto excerpt = ReadExcerpt(other, *DecodeCopyRequest(request)->bookmark, records);
        EXPECT_TRUE(store.Merge(DecodeExcerpt(EncodeExcerpt(excerpt.value())).value()));
        EXPECT_TRUE(store.Prune(now_));
      }
    }
    return taken;
  }

  Report History(Query query = {}) const {
    query.limit = Query::kMostEntries;
    return ReadReport(path_, query, now_).value();
  }

  Report Usage(std::optional<Time> until = std::nullopt) const {
    return History({.topic = Query::Topic::kUsage, .until = until, .by = "reservation"});
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const Entry& entry : History().entries) names.push_back(entry.name);
    return names;
  }

 private:
  const Time& now_;
  Retention retention_;
  std::unique_ptr<lab::Scratch> folder_ = lab::Scratch::Create().value();
  std::filesystem::path path_ = *folder_ / "journal.db";
  std::optional<Backlog> sink_;
  std::optional<Writer> writer_;
};

class Copies : public testing::Test {
 protected:
  void LeadFor(Replica& replica, Duration length, const std::string& pod, int64_t cores) {
    replica.Lead();
    replica.Place(pod);
    replica.HoldCores(cores);
    now += length;
    replica.Flush();
  }

  const Time start = Time(std::chrono::days(20'000));
  Time now = start;
  Replica a{now};
  Replica b{now};
};

TEST_F(Copies, ALeaderThatBeganEmptyAndAFullerStandbyBothEndUpWithAll) {
  LeadFor(a, hours(1), "early", 1);
  now += hours(2);
  LeadFor(b, hours(4), "late", 10);
  a.CopyFrom(b.path());
  b.CopyFrom(a.path());

  for (const Replica* replica : {&a, &b}) {
    EXPECT_THAT(replica->Names(), ElementsAre("early", "late"));
    EXPECT_EQ(replica->Usage().usage.at(0).held, 41);
    EXPECT_THAT(replica->Usage().gaps,
                ElementsAre(Gap{start + hours(1), start + hours(3), "NotLeading"}));
  }
}

TEST_F(Copies, AnOlderCopyOrAStaleExcerptTakesNothingAway) {
  LeadFor(a, hours(1), "first", 1);
  b.CopyFrom(a.path());
  const Excerpt stale = ReadExcerpt(a.path(), {ReadPeriods(a.path())->at(0).id}).value();
  a.Place("second");
  now += hours(1);
  a.Flush();
  const Report whole = a.History();

  EXPECT_EQ(a.CopyFrom(b.path()), 0);
  EXPECT_TRUE(Store(a.path(), {}).Merge(stale));
  EXPECT_EQ(a.History(), whole);
  EXPECT_EQ(a.Usage().usage.at(0).held, 2);
}

TEST_F(Copies, WhereLeadersOverlapTheLaterOneCounts) {
  a.Lead();
  a.HoldCores(1);
  now += hours(1);
  LeadFor(b, hours(2), "web", 100);
  now += hours(4);
  a.Flush();
  b.CopyFrom(a.path());
  EXPECT_EQ(b.Usage().usage.at(0).held, 1 + 200 + 4);
  EXPECT_THAT(b.Usage().gaps, ElementsAre());
}

TEST_F(Copies, WhatRetentionDroppedIsNotCopiedAgain) {
  for (const char* pod : {"old", "new"}) {
    a.Lead();
    for (int i = 0; i < 3000; ++i) {
      a.Place(pod, std::string(500, 'x'));
      now += std::chrono::seconds(1);
    }
    a.Flush();
  }
  for (const Retention retention :
       {Retention{.age = std::chrono::minutes(10)}, Retention{.bytes = 1 << 20}}) {
    Replica small(now, retention);
    small.CopyFrom(a.path());
    EXPECT_THAT(small.Names(), testing::Each("new"));
    EXPECT_GE(small.Names().size(), 600);
    EXPECT_EQ(small.CopyFrom(a.path()), 0);
  }
}

TEST_F(Copies, WhatTheLeaderDroppedBeforeItWasCopiedIsAGap) {
  Replica forgetful(now, {.age = hours(2)});
  LeadFor(forgetful, hours(1), "old", 1);
  b.CopyFrom(forgetful.path());
  now += hours(9);
  forgetful.Flush();
  b.CopyFrom(forgetful.path());
  EXPECT_EQ(b.Usage().usage.at(0).held, 2);
  EXPECT_THAT(b.History({.since = start}).gaps,
              ElementsAre(Gap{start, start + hours(8), "NotKept"}));
}

// The clock often stands still, so batches and excerpts end amid the records of one microsecond.
TEST_F(Copies, AnyOrderOfPartialCopiesGivesTheLeadersReports) {
  std::mt19937 random(7);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  Replica c(now);
  LeadFor(a, hours(1), "first", 1);
  b.CopyFrom(a.path());
  c.CopyFrom(a.path());
  for (int step = 0; step < 1500; ++step) {
    const int action = below(100);
    if (action < 25) {
      a.Place(std::to_string(step));
    } else if (action < 60) {
      a.HoldCores(below(4), std::to_string(below(3)));
    } else if (action < 75) {
      now += hours(below(3));
    } else if (action < 90) {
      a.Flush();
    } else if (action < 99) {
      Replica& copy = below(2) == 0 ? b : c;
      copy.CopyFrom((below(2) == 0 ? a : &copy == &b ? c : b).path(), below(5), below(8));
      const Time until = ReadPeriods(copy.path())->back().until;
      ASSERT_EQ(copy.Usage(until), a.Usage(until)) << "step " << step;
    } else {
      now += hours(1);
      a.Flush();
      a.Lead();
    }
  }
  now += hours(1);
  a.Flush();
  b.CopyFrom(a.path(), 3);
  c.CopyFrom(b.path());
  EXPECT_GT(a.Names().size(), 300);
  EXPECT_EQ(c.History(), a.History());
  EXPECT_EQ(c.Usage(), a.Usage());
}

// The file and its reports were written by a build of commit 166cefe, which was restarted once.
TEST_F(Copies, AFileOfFormatOneOpensWholeIsMigratedAndCanBeCopied) {
  const auto data = [](const char* name) { return lab::SourcePath("journal/testdata") / name; };
  const Report history = DecodeReport(ReadFile(data("format-1-history.json")).value()).value();
  const Report usage = DecodeReport(ReadFile(data("format-1-usage.json")).value()).value();
  ASSERT_EQ(history.gaps.size(), 1);
  ASSERT_GT(usage.usage.at(1).claimed, 0);
  now = history.until;
  const auto expect_all_in = [&](const Replica& replica) {
    EXPECT_EQ(replica.History({.until = history.until}), history);
    EXPECT_EQ(replica.Usage(usage.until), usage);
  };

  copy_file(data("format-1.db"), a.path());
  expect_all_in(a);
  EXPECT_TRUE(ReadFile(a.path()) == ReadFile(data("format-1.db")));

  now += hours(1);
  LeadFor(a, hours(1), "new", 1);
  b.CopyFrom(a.path(), 2);
  expect_all_in(a);
  expect_all_in(b);
  EXPECT_EQ(b.Names().back(), "new");
}

TEST_F(Copies, LoansAreCopiedAndAReplicaThatKnowsNoneIsUnderstood) {
  LeadFor(a, hours(1), "web", 4);
  b.CopyFrom(a.path());
  EXPECT_EQ(b.Usage().usage.at(0).lent, 1);

  const Excerpt excerpt{.spans = {{.level = {.resource = "cpu", .held = 7}}}};
  nlohmann::json older = nlohmann::json::from_cbor(EncodeExcerpt(excerpt));
  ASSERT_EQ(older["spans"][0]["level"].erase("lent"), 1);
  std::string bytes;
  nlohmann::json::to_cbor(older, bytes);
  EXPECT_EQ(DecodeExcerpt(bytes), excerpt);
}

}  // namespace
}  // namespace berth::journal
