#include "kube/runtime/event_queue.h"

#include <gmock/gmock.h>

namespace berth::kube {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;

class QueuedEvents : public testing::Test {
 protected:
  bool Add(const std::string& note = "note") {
    return queue_.Add({"v1", "Pod", "pods"}, {.ns = "a", .name = "b"}, {.note = note}, now_);
  }

  EventQueue::Write WriteNext(const Result<>& outcome = {}) {
    now_ = std::max(now_, queue_.NextDue().value());
    EventQueue::Write write = queue_.Take(now_).value();
    queue_.Finish(write, outcome, now_);
    return write;
  }

  Time now_{1000s};
  EventQueue queue_{"me"};
};

TEST_F(QueuedEvents, RepeatsBecomeOnePatchTenSecondsLater) {
  Add();
  const EventQueue::Write first = WriteNext();
  Add();
  Add();
  EXPECT_EQ(queue_.NextDue(), now_ + 10s);
  const EventQueue::Write second = WriteNext();
  EXPECT_FALSE(second.create);
  EXPECT_EQ(second.name, first.name);
  EXPECT_THAT(second.body, HasSubstr(R"("count":3)"));
  EXPECT_EQ(queue_.NextDue(), std::nullopt);
}

TEST_F(QueuedEvents, ARepeatDuringAWriteIsNotLost) {
  Add();
  const EventQueue::Write write = queue_.Take(now_).value();
  Add();
  queue_.Finish(write, {}, now_);
  EXPECT_EQ(WriteNext().count, 2);
}

TEST_F(QueuedEvents, AnotherNoteOrALongPauseStartsAnotherEvent) {
  Add();
  Add("other");
  EXPECT_NE(WriteNext().name, WriteNext().name);
  now_ += 7min;
  Add();
  EXPECT_TRUE(WriteNext().create);
}

TEST_F(QueuedEvents, AnEventThatTheServerForgotIsCreatedAgain) {
  Add();
  WriteNext();
  Add();
  WriteNext(Fail(Error{"gone", 404}));
  const EventQueue::Write again = WriteNext();
  EXPECT_TRUE(again.create);
  EXPECT_EQ(again.count, 2);
}

TEST_F(QueuedEvents, AnOutageIsRetriedForAWhileAndARefusalIsNot) {
  Add();
  int attempts = 0;
  for (; queue_.NextDue(); ++attempts) WriteNext(Fail("no answer"));
  EXPECT_EQ(attempts, 8);
  Add();
  WriteNext(Fail(Error{"forbidden", 403}));
  EXPECT_EQ(queue_.NextDue(), std::nullopt);
  EXPECT_EQ(queue_.unwritten(), 0);
}

TEST_F(QueuedEvents, AFullQueueTakesRepeatsButNothingNew) {
  for (size_t i = 0; i < EventQueue::kCapacity; ++i) ASSERT_TRUE(Add(std::to_string(i)));
  EXPECT_FALSE(Add("new"));
  EXPECT_TRUE(Add("7"));
  WriteNext();
  EXPECT_TRUE(Add("new"));
}

}  // namespace
}  // namespace berth::kube
