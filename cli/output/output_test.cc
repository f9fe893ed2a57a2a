#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "cli/output/progress.h"
#include "cli/output/structured.h"
#include "cli/output/table.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

using namespace std::chrono_literals;

class Output : public testing::Test {
 protected:
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err};
};

TEST_F(Output, TextIsWrappedUnderItsLeadAndCannotDriveTheTerminal) {
  console.width = 16;
  console.Say("one two three \x1b[2J", "- ", Style::kBad);
  EXPECT_EQ(out.str(), "- one two three\n  \\x1b[2J\n");
}

TEST_F(Output, PaintedCellsLineUp) {
  console.colour = true;
  Table table({"NAME", ">CPU"});
  table.Add({console.Paint(Style::kGood, "é"), "1"});
  table.Print(out);
  EXPECT_EQ(out.str(), "NAME  CPU\n\x1b[32mé\x1b[0m       1\n");
}

TEST_F(Output, YamlReadsBackAsTheSameValue) {
  const auto value = nlohmann::ordered_json::parse(R"({
    "texts": ["2", "no", "Null", "", "1e3", "0x1f", "4Gi", "a: b", "\u001b\u009b é", "<<"],
    "y": [1, -0.5, true, null, [], {}]})");
  PrintStructured(value, "yaml", out);
  EXPECT_EQ(nlohmann::json::parse(codec::YamlToJson(out.str()).value().at(0).json),
            nlohmann::json(value));
}

TEST_F(Output, ProgressShowsOnlyOnATerminalAndOnlyForLongWork) {
  Progress(console, Time()).Show("pods placed", 1, 4, Time(1s));
  console.shows_progress = true;
  Progress(console, Time()).Show("pods placed", 1, 4, Time(100ms));
  EXPECT_EQ(err.str(), "");
  Progress(console, Time()).Show("pods placed", 1, 4, Time(1s));
  EXPECT_EQ(err.str(), "\r[#####               ] 1 of 4 pods placed\x1b[K\r\x1b[K");
  err.str("");
  Progress(console, Time()).Show("objects read", 7, 0, Time(1s));
  EXPECT_EQ(err.str(), "\r7 objects read\x1b[K\r\x1b[K");
}

TEST(Words, AmountsAreInTheirOwnUnits) {
  EXPECT_EQ(ShowAmountOf("cpu", 1500), "1.5 CPUs");
  EXPECT_EQ(ShowAmountOf("cpu", 10'000), "10 CPUs");
  EXPECT_EQ(ShowAmountOf("memory", 3 << 29), "1.5Gi of memory");
  EXPECT_EQ(ShowAmountOf("berth.dev/egress-bandwidth", 200'000'000), "200Mbit/s of egress");
  EXPECT_EQ(ShowAmountOf("nvidia.com/gpu", 2000), "2000 of nvidia.com/gpu");
  EXPECT_EQ(ShowAmount("memory", 0), "0");
}

TEST(Words, SpansAndListsAreShort) {
  EXPECT_EQ(ShowSpan(90min + 5s), "1h30m");
  EXPECT_EQ(ShowSpan(48h), "2d");
  EXPECT_EQ(ShowSpan(-3s), "0s");
  EXPECT_EQ(ShowList({"a", "b", "c", "d"}), "a, b, c and d");
  EXPECT_EQ(ShowList({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

}  // namespace
}  // namespace berth::cli
