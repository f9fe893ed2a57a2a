#include <sstream>

#include <gmock/gmock.h>

#include "api/time.h"
#include "base/text.h"
#include "cli/journal_reports/options.h"
#include "cli/journal_reports/printing.h"

namespace berth::cli {
namespace {

using testing::HasSubstr;

class JournalReports : public testing::Test {
 protected:
  Result<journal::Query> Parse(const JournalOptions& options) const {
    return QueryOf(journal::Query::Topic::kHistory, options, now);
  }

  const Time now = api::ParseTime("2027-01-10T12:00:00Z").value();
  std::ostringstream out;
  std::ostringstream err;
  const Console console{out, err};
};

TEST_F(JournalReports, ATimeIsAnAgeADateOrAMoment) {
  const auto since = [&](std::string text) {
    return api::FormatTime(*Parse({.since = std::move(text)}).value().since);
  };
  EXPECT_EQ(since("90m"), "2027-01-10T10:30:00Z");
  EXPECT_EQ(since("7d"), "2027-01-03T12:00:00Z");
  EXPECT_EQ(since("2027-01-04"), "2027-01-04T00:00:00Z");
  EXPECT_EQ(since("2027-01-04T08:00:00+01:00"), "2027-01-04T07:00:00Z");
  EXPECT_THAT(Parse({.since = "-1h"}).error().message, HasSubstr("is not a time"));
  EXPECT_EQ(Parse({.since = "1h", .until = "2h"}).error().message,
            "--since must be before --until");
}

TEST_F(JournalReports, ObjectsAreNamedAsForKubectl) {
  EXPECT_EQ(Parse({.object = "rsv/launch"})->kind, "Reservation");
  EXPECT_EQ(Parse({.object = "pods"})->name, "");
  EXPECT_EQ(Parse({.object = "node/n1"})->node, "n1");
  EXPECT_EQ(Parse({.ns = "shop", .object = "adv/east"})->ns, "");
  EXPECT_THAT(Parse({.object = "ofer/east"}).error().message, HasSubstr(R"(mean "offer")"));
  EXPECT_FALSE(Parse({.object = "pod/"}));
  EXPECT_EQ(Parse({.object = "statefulsets.apps/db"})->kind, "StatefulSet");
  EXPECT_EQ(Parse({.object = "cj"}).error().message, "name the workload, as in cj/web");
}

TEST_F(JournalReports, CsvKeepsTextAsTextAndWarnsOfGaps) {
  PrintJournalCsv({.usage = {{"=1+1", "a,\"b\"", "@x", "cpu", "core", 3, 1, 2, 0.5, 0.25, 4}},
                   .gaps = {{now, now + std::chrono::minutes(5), "Overloaded", 7}}},
                  console);
  EXPECT_EQ(
      Split(out.str(), '\n')[1],
      R"('=1+1,"a,""b""",'@x,cpu,core,3.000000,1.000000,2.000000,0.500000,0.250000,4.000000)");
  EXPECT_THAT(err.str(), testing::ContainsRegex("a gap of 5m: .*7 records lost"));
}

TEST_F(JournalReports, HistoryFitsTheTerminalAndShowsAGapInItsPlace) {
  const Time later = now + std::chrono::minutes(1);
  const std::string reason = "\x1b[2J" + Join(std::vector<std::string>(40, "no room"), " ");
  PrintHistory({.entries = {{"Pod", "shop", "web", "1", "Rejected", "", reason, now},
                            {"Pod", "shop", "web", "1", "Placed", "n1", "On n1", later}},
                .gaps = {{now, later, "NotLeading"}}},
               {}, false, console);
  const std::string text = out.str();
  EXPECT_THAT(text, testing::ContainsRegex("Rejected.*Gap of 1m.*shop pod/web Placed: On n1"));
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
  for (const std::string_view line : Split(text, '\n')) EXPECT_LE(line.size(), 80);
}

TEST_F(JournalReports, UsageHasAColumnForLoansOnlyIfThereWereAny) {
  journal::Report report{
      .usage = {{.ns = "ml", .resource = "cpu", .unit = "core", .held = 3, .idle = 1}}};
  PrintUsage(report, {}, false, console);
  EXPECT_THAT(out.str(), HasSubstr("IDLE\n"));
  report.usage[0].lent = 2;
  PrintUsage(report, {}, false, console);
  EXPECT_THAT(out.str(), testing::ContainsRegex("IDLE +LENT\nml .* 1.00 +2.00\n"));
}

}  // namespace
}  // namespace berth::cli
