#include "api/selector_syntax.h"

#include <gtest/gtest.h>

namespace berth::api {
namespace {

TEST(SelectorSyntax, HasEveryOperatorOfKubectls) {
  const StringMap labels = {{"a.io/pool", "gpu"}, {"cores", "16"}, {"role", ""}};
  for (const char* text :
       {"", "a.io/pool=gpu", " a.io/pool == gpu ", "zone!=a", "role", "role=", "! spot",
        "cores>8,cores<17", "a.io/pool in(cpu, gpu),zone notin (a,b)", "role in ()"}) {
    EXPECT_TRUE(ParseSelector(text).value().Matches(labels)) << text;
  }
  for (const char* text : {"a.io/pool!=gpu", "zone=", "spot", "!role", "cores>16", "role,zone",
                           "cores notin (16)", "zone in (a)"}) {
    EXPECT_FALSE(ParseSelector(text).value().Matches(labels)) << text;
  }
}

TEST(SelectorSyntax, ABadOneIsRefusedWithThePartThatIsWrong) {
  for (const char* text : {"=a", "a=b=c", "a,", ",a", "a b", "a in b", "a in (b", "a in (b c)",
                           "!a=b", "a>", "a>=1", "a=(b)", "a/b/c", "a=b c"}) {
    EXPECT_FALSE(ParseSelector(text)) << text;
  }
  EXPECT_EQ(ParseSelector("a=b,cores>many").error().message,
            R"(the value "many" must be a whole number)");
}

}  // namespace
}  // namespace berth::api
