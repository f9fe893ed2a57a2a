#include "kube/runtime/work_queue.h"

#include <gmock/gmock.h>

namespace berth::kube {
namespace {

using std::chrono::seconds;

Time Second(int count) { return Time(seconds(count)); }

TEST(WorkQueue, AKeyIsQueuedOnceAtItsEarliestTime) {
  WorkQueue queue;
  for (const int due : {5, 2, 9}) queue.Add("a", Second(due));
  queue.Add("b", Second(2));
  EXPECT_EQ(queue.Take(Second(1)), std::nullopt);
  EXPECT_EQ(queue.Take(Second(2)), "a");
  EXPECT_EQ(queue.Take(Second(2)), "b");
  queue.Succeeded("a");
  EXPECT_EQ(queue.NextDue(), std::nullopt);
}

TEST(WorkQueue, AKeyThatChangesWhileItIsTakenComesBackAfterwards) {
  WorkQueue queue;
  queue.Add("a", Second(0));
  ASSERT_EQ(queue.Take(Second(0)), "a");
  queue.Add("a", Second(1));
  EXPECT_EQ(queue.Take(Second(9)), std::nullopt);
  queue.Succeeded("a");
  EXPECT_EQ(queue.Take(Second(9)), "a");
}

TEST(WorkQueue, FailuresBackOffUpToALimitUntilASuccess) {
  WorkQueue queue({seconds(1), seconds(5)});
  const auto delay_after_failure = [&] {
    queue.Add("a", Second(0));
    queue.Failed(queue.Take(Second(0)).value(), Second(0));
    return queue.NextDue();
  };
  for (const int delay : {1, 2, 4, 5, 5}) EXPECT_EQ(delay_after_failure(), Second(delay));
  queue.Succeeded(queue.Take(Second(5)).value());
  EXPECT_EQ(delay_after_failure(), Second(1));
}

}  // namespace
}  // namespace berth::kube
