#include "journal/keys.h"

#include <gtest/gtest.h>

namespace berth::journal {
namespace {

TEST(ReaderKeys, OneOutlivesASingleRotation) {
  ReaderKey key;
  EXPECT_FALSE(key.Admits(""));
  const std::string first = key.Rotate();
  const std::string second = key.Rotate();
  EXPECT_TRUE(key.Admits(first));
  key.Rotate();
  EXPECT_FALSE(key.Admits(first));
  EXPECT_TRUE(key.Admits(second));
}

}  // namespace
}  // namespace berth::journal
