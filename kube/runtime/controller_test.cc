#include "kube/runtime/controller.h"

#include <set>

#include <gmock/gmock.h>

namespace berth::kube {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Pair;

// Every key fails once, then asks to come back, and is then done.
class ThreeRounds : public testing::Test {
 protected:
  Task<Result<Requeue>> Reconcile(std::string key) {
    EXPECT_TRUE(busy_.insert(key).second) << key << " is reconciled twice at once";
    most_busy_ = std::max(most_busy_, busy_.size());
    co_await Yield();
    busy_.erase(key);
    const int round = ++rounds_[key];
    if (round == 1) co_return Fail("not yet");
    if (round == 2) co_return Now();
    if (++done_ == 5) all_done_.Notify();
    co_return kDone;
  }

  std::set<std::string> busy_;
  size_t most_busy_ = 0;
  std::map<std::string, int> rounds_;
  int done_ = 0;
  Signal all_done_;
};

TEST_F(ThreeRounds, AControllerRetriesAndRequeuesWithNoMoreThanItsWorkers) {
  Loop loop;
  Metrics metrics;
  Controller controller(loop, metrics, "test", 2,
                        [this](std::string key) { return Reconcile(std::move(key)); });
  for (const char* key : {"a", "b", "c", "d", "e", "a"}) controller.Enqueue(key);
  TaskGroup tasks(loop);
  tasks.Spawn(controller.Run());

  ASSERT_TRUE(loop.Run(all_done_.WaitFor(std::chrono::minutes(1))));
  EXPECT_THAT(rounds_, Each(Pair(testing::_, 3)));
  EXPECT_EQ(most_busy_, 2);
  EXPECT_THAT(metrics.Render(), HasSubstr(R"(_total{controller="test",result="error"} 5)"));
}

}  // namespace
}  // namespace berth::kube
