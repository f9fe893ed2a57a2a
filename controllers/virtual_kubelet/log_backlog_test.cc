#include "controllers/virtual_kubelet/log_backlog.h"

#include <deque>

#include <gtest/gtest.h>

namespace berth::virtual_kubelet {
namespace {

TEST(LogBacklog, AReaderFarBehindIsCutOffAndSoonerIfManyAre) {
  size_t of_all = 0;
  const std::string most(32 << 20, 'x');
  std::deque<LogBacklog> stalled;
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(stalled.emplace_back(of_all).Add(most));
  EXPECT_FALSE(stalled.front().Add("x"));

  LogBacklog keeping_up(of_all);
  EXPECT_TRUE(keeping_up.Add("line"));
  EXPECT_FALSE(LogBacklog(of_all).Add(most.substr(0, 1 << 20)));

  stalled.clear();
  EXPECT_EQ(keeping_up.Take(), "line");
  EXPECT_EQ(keeping_up.Take(), "");
  EXPECT_EQ(of_all, 0);
}

}  // namespace
}  // namespace berth::virtual_kubelet
