#include "kube/http/task_group.h"

#include <csignal>
#include <future>

#include <gmock/gmock.h>

#include "kube/http/loop_thread.h"

namespace berth::kube {
namespace {

using testing::ElementsAre;
using Trace = std::vector<std::string>;

struct NoteAtExit {
  ~NoteAtExit() { trace->push_back(note); }

  Trace* trace;
  std::string note;
};

Task<> WaitForEver(Trace* trace, std::string name) {
  const NoteAtExit unwound{trace, name};
  co_await Sleep(Duration::max());
  trace->push_back("woke");
}

Task<> Parent(Loop* loop, Trace* trace) {
  const NoteAtExit unwound{trace, "parent"};
  TaskGroup children(*loop);
  children.Spawn(WaitForEver(trace, "child"));
  co_await children.Join();
  trace->push_back("joined");
}

Task<> LetOthersRun() {
  for (int turn = 0; turn < 20; ++turn) co_await Yield();
}

Task<> CancelOwnGroup(TaskGroup* group) {
  group->Cancel();
  co_return;
}

Task<> NoteWhenNotified(Signal* signal, Trace* trace) {
  const bool notified = co_await signal->Wait();
  if (notified) trace->push_back("notified");
}

TEST(TaskGroup, ACancelledTaskEndsAfterItsChildrenAndGoesNoFurther) {
  Loop loop;
  Trace trace;
  TaskGroup group(loop);
  group.Spawn(Parent(&loop, &trace));
  loop.Run(LetOthersRun());
  group.Cancel();
  loop.Run(group.Join());
  EXPECT_THAT(trace, ElementsAre("child", "parent"));
}

TEST(TaskGroup, ATaskThatIsCancelledBeforeItStartsNeverRuns) {
  Loop loop;
  Trace trace;
  TaskGroup(loop).Spawn(WaitForEver(&trace, "unwound"));
  EXPECT_THAT(trace, ElementsAre());
}

TEST(TaskGroup, ATaskMayCancelItsOwnGroup) {
  Loop loop;
  Trace trace;
  TaskGroup group(loop);
  group.Spawn(WaitForEver(&trace, "sibling"));
  group.Spawn(CancelOwnGroup(&group));
  loop.Run(group.Join());
  EXPECT_THAT(trace, ElementsAre("sibling"));
}

TEST(TaskGroup, WhatOutlastsThePatienceIsCancelledAndTheGroupCanBeUsedAgain) {
  Loop loop;
  Trace trace;
  TaskGroup group(loop);
  group.Spawn(WaitForEver(&trace, "slow"));
  EXPECT_FALSE(loop.Run(group.JoinWithin(Duration(1))));
  EXPECT_THAT(trace, ElementsAre("slow"));
  group.Spawn(Yield());
  EXPECT_TRUE(loop.Run(group.JoinWithin(std::chrono::hours(1))));
}

TEST(Signal, ANotificationIsKeptForTheNextWaitOnly) {
  Loop loop;
  Signal signal;
  signal.Notify();
  EXPECT_TRUE(loop.Run(signal.Wait()));
  EXPECT_FALSE(loop.Run(signal.WaitUntil(Now())));
}

TEST(Signal, WakesEveryWaiter) {
  Loop loop;
  Signal signal;
  Trace trace;
  TaskGroup group(loop);
  for (int i = 0; i < 2; ++i) group.Spawn(NoteWhenNotified(&signal, &trace));
  loop.Run(LetOthersRun());
  signal.Notify();
  loop.Run(group.Join());
  EXPECT_THAT(trace, ElementsAre("notified", "notified"));
}

TEST(Loop, SigtermEndsTheWaitForIt) {
  Loop loop;
  TaskGroup group(loop);
  group.Spawn(WaitForTermination());
  loop.Run(LetOthersRun());
  ASSERT_EQ(group.size(), 1);
  std::raise(SIGTERM);
  EXPECT_TRUE(loop.Run(group.JoinWithin(std::chrono::minutes(1))));
}

TEST(LoopThread, RunsPostedWorkElsewhereAndCancelsItsTaskWhenItGoes) {
  Loop loop;
  Trace trace;
  std::promise<std::thread::id> ran_on;
  {
    const LoopThread thread(loop, WaitForEver(&trace, "unwound"));
    loop.Post([&] { ran_on.set_value(std::this_thread::get_id()); });
    EXPECT_NE(ran_on.get_future().get(), std::this_thread::get_id());
  }
  EXPECT_THAT(trace, ElementsAre("unwound"));
}

}  // namespace
}  // namespace berth::kube
