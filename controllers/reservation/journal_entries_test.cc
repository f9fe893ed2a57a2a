#include "controllers/reservation/journal_entries.h"

#include <gmock/gmock.h>

#include "api/time.h"
#include "scheduler/driver/journal_entries.h"

namespace berth::reservation {
namespace {

class JournalEntries : public testing::Test, public journal::Sink {
 protected:
  void Record(journal::Entry entry) override { said.push_back(entry.event + ": " + entry.message); }
  void RecordUnlessRepeated(journal::Entry entry) override { Record(std::move(entry)); }
  void Meter(const std::string& /*source*/, journal::Levels now) override {
    levels = std::move(now);
  }

  std::vector<std::string> said;
  journal::Levels levels;
};

TEST_F(JournalEntries, ABookingHasItsWindowAndIsMeteredOnlyForWhatItLends) {
  api::Reservation asked{.spec = {.size = {{"cpu", 4000}, {"memory", 1}},
                                  .ttl = std::chrono::hours(12),
                                  .start_at = api::ParseTime("2027-02-01T08:00:00Z").value(),
                                  .firm = true}};
  asked.status.booking = {{.count = 1, .size = asked.spec.size}, {"a"}};
  RecordInJournal(nullptr, &asked, *this);
  EXPECT_THAT(levels, testing::IsEmpty());

  api::Reservation lending = asked;
  lending.status.lent = {{"cpu", 3000}};
  RecordInJournal(&asked, &lending, *this);
  EXPECT_THAT(levels, testing::ElementsAre(journal::Level{.resource = "cpu", .lent = 3000}));
  RecordInJournal(&lending, &asked, *this);
  EXPECT_THAT(said,
              testing::ElementsAre(
                  testing::EndsWith("from 2027-02-01T08:00:00Z, until 2027-02-01T20:00:00Z, firm"),
                  "Lent: Borrowers use cpu=3", "Lent: Borrowers use nothing any more"));
}

TEST_F(JournalEntries, APlacementSaysOnWhatTerms) {
  const std::string end(api::kEndsAtKey);
  for (const api::StringMap& annotations : std::vector<api::StringMap>{
           {{end, ""}},
           {{end, "noon"}},
           {{end, ""}, {std::string(api::kBorrowedKey), "u-1"}},
           {{end, "noon"}, {std::string(api::kClaimedKey), "train/u-1/2"}}}) {
    scheduler::RecordInJournal(scheduler::Bind{std::make_shared<api::Pod>(), "a", annotations},
                               *this);
  }
  EXPECT_THAT(
      said, testing::ElementsAre("Placed: On a",
                                 "Placed: On a, backfilling room that is needed later, until noon",
                                 "Placed: On a, borrowing from the Reservation with the UID u-1",
                                 "Placed: On a, in slot 2 of Reservation train, until noon"));
}

}  // namespace
}  // namespace berth::reservation
