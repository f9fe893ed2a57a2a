#include "base/file.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

TEST(File, OneOverTheLimitIsRefusedWhetherOrNotItHasASize) {
  const size_t size = std::filesystem::file_size("LICENSE");
  EXPECT_EQ(ReadFile("LICENSE", size).value().size(), size);
  EXPECT_FALSE(ReadFile("LICENSE", size - 1));
  EXPECT_EQ(ReadFile("/dev/zero", 100'000), Fail("cannot read /dev/zero: over 100000 bytes"));
}

}  // namespace
}  // namespace berth
