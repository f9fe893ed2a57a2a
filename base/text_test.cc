#include "base/text.h"

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(Text, SplitKeepsEmptyPieces) {
  EXPECT_EQ(Split("a,,b,", ','), (std::vector<std::string_view>{"a", "", "b", ""}));
}

TEST(Text, AnIntegerIsTheWholeText) {
  EXPECT_EQ(ParseInteger("+12"), 12);
  EXPECT_EQ(ParseInteger("-3"), -3);
  for (const char* text : {"", "1x", " 1", "+-1", "9223372036854775808"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(Text, TruncateNeverSplitsACharacter) { EXPECT_EQ(Truncate("aé", 2), "a"); }

TEST(Text, QuoteDisarmsTerminalEscapes) {
  EXPECT_EQ(Quote("é\x1b[2J\n\xC2\x9B"), R"("é\x1b[2J\x0a\u009b")");
}

TEST(Text, SuggestNamesANearMissAndOtherwiseListsTheChoices) {
  EXPECT_EQ(Suggest("NodeBandwith", {"reserved", "nodeBandwidth"}),
            R"(did you mean "nodeBandwidth"?)");
  EXPECT_EQ(Suggest("zzz", {"Once", "Pool"}), "expected one of Once, Pool");
}

}  // namespace
}  // namespace berth
