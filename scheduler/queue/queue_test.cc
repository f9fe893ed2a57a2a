#include "scheduler/queue/queue.h"

#include <gtest/gtest.h>

#include "scheduler/config/profile_decoder.h"
#include "testing/rig/builders.h"

namespace berth::scheduler {
namespace {

using namespace std::chrono_literals;

class QueueTest : public ::testing::Test {
 protected:
  void Add(std::string_view name, std::string_view yaml = "") {
    queue.Add(std::make_shared<api::Pod>(testing::MakePod(name, "", yaml)), profile, {},
              now += 1ms);
  }
  std::string Take() {
    const QueuedPod* pod = queue.Take(now);
    return pod != nullptr ? pod->pod->meta.name : "";
  }

  ProfilePtr profile = BuiltInProfile();
  Queue queue{{}};
  Time now;
};

TEST_F(QueueTest, PriorityComesFirstAndThenTimeInTheQueue) {
  Add("z-early");
  Add("a-late");
  Add("urgent", "spec: {priority: 1}");
  for (const char* expected : {"urgent", "z-early", "a-late", ""}) EXPECT_EQ(Take(), expected);
}

TEST_F(QueueTest, BackOffDoublesUpToItsCap) {
  Add("web");
  for (const Duration backoff : {1s, 2s, 4s, 8s, 10s, 10s}) {
    ASSERT_EQ(Take(), "web");
    queue.Delay(*queue.Find("web"), now);
    EXPECT_EQ(Take(), "");
    EXPECT_EQ(queue.NextDue(), now += backoff);
  }
}

TEST_F(QueueTest, WakingOnePodLeavesTheOthersAsTheyAre) {
  for (const char* name : {"woken", "parked"}) {
    Add(name);
    queue.Park(*queue.Take(now), now);
  }
  Add("delayed");
  queue.Delay(*queue.Take(now), now);
  for (const char* uid : {"woken", "delayed", "unknown"}) queue.Wake(uid);
  for (const char* expected : {"woken", ""}) EXPECT_EQ(Take(), expected);
}

TEST_F(QueueTest, AWokenPodGoesEarlyOnlyWhenNoOtherIsActive) {
  Add("woken", "spec: {priority: 1}");
  queue.Park(*queue.Take(now), now);
  Add("fresh");
  queue.Wake("woken");
  for (const char* expected : {"fresh", "woken"}) EXPECT_EQ(Take(), expected);
}

TEST_F(QueueTest, OnlyTheRejectorsThatHeedAChangeAreAskedAndOnlyOfPodsStillParked) {
  const Profile::Entry& heeds = profile->At(Point::kFilter).front();
  const Profile::Entry& deaf = profile->At(Point::kFilter).back();
  for (const auto& [name, rejector] :
       {std::pair("helped", heeds), {"gone", heeds}, {"unheard", deaf}}) {
    Add(name);
    QueuedPod& pod = *queue.Take(now);
    pod.rejectors = {rejector};
    queue.Park(pod, now);
  }
  queue.Remove("gone");
  std::string asked;
  queue.WakeParked({.may_help_any = [&](const Plugin& it) { return &it == heeds.plugin.get(); },
                    .may_help =
                        [&](const Plugin& /*plugin*/, const QueuedPod& it) {
                          asked += it.pod->meta.name;
                          return true;
                        }});
  EXPECT_EQ(asked, "helped");
  for (const char* expected : {"helped", ""}) EXPECT_EQ(Take(), expected);
}

TEST_F(QueueTest, AParkedPodIsRetriedAfterFiveMinutesWhateverTheHintsSay) {
  Add("web");
  queue.Park(*queue.Take(now), now);
  now += 5min;
  EXPECT_EQ(Take(), "web");
}

TEST_F(QueueTest, AChangeDoesNotQueueATakenPodTwice) {
  Add("web");
  Take();
  Add("web", "metadata: {labels: {new: label}}");
  EXPECT_EQ(Take(), "");
}

}  // namespace
}  // namespace berth::scheduler
