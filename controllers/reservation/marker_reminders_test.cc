#include "controllers/reservation/marker_reminders.h"

#include <gmock/gmock.h>

namespace berth::reservation {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Reminders : public testing::Test {
 protected:
  Reminders() {
    for (const char* node : {"a", "b"}) {
      const api::ShieldPod marker = MarkerOn(node);
      reminders_.OnShieldPod(nullptr, &marker, now_);
    }
  }

  static api::ShieldPod MarkerOn(const std::string& node) {
    return {.meta = {.name = node}, .role = api::ShieldPod::Role::kMarker, .node = node};
  }
  static api::Pod StockPod(const std::string& uid, const std::string& message) {
    return {.meta = {.uid = uid},
            .spec = api::Pod::Spec{.scheduler_name = "default-scheduler"},
            .not_scheduled = std::make_shared<api::Condition>(api::Condition{.message = message})};
  }
  static api::Pod RefusedOn(const std::string& node) {
    return StockPod(node, "denied the request: the room that the pod needs on node " + node +
                              " is held by a Reservation");
  }
  std::vector<std::string> DueAfter(Duration time, bool is_guarded = true) {
    return reminders_.TakeDue(is_guarded, now_ += time);
  }

  Time now_{24h};
  MarkerReminders reminders_;
};

TEST_F(Reminders, ANewLeaderTouchesAllOnceAndThenOnlyTheStalest) {
  EXPECT_THAT(DueAfter(1s), ElementsAre("a", "b"));
  const api::Pod waiting = StockPod("waiting", "0/2 nodes are available");
  const api::Pod elsewhere = RefusedOn("c");
  api::Pod marker = StockPod("marker", "Scheduling is blocked");
  marker.spec.Edit().gates = {"berth.dev/marker"};
  marker.nominated_node = "b";
  for (const api::Pod& it : {waiting, elsewhere, marker}) reminders_.OnPod(nullptr, &it);
  EXPECT_THAT(DueAfter(59s), IsEmpty());
  EXPECT_THAT(DueAfter(1s), ElementsAre("a"));
  EXPECT_THAT(DueAfter(1s), ElementsAre("b"));
  EXPECT_THAT(DueAfter(1s), IsEmpty());
}

TEST_F(Reminders, WithoutTheGuardAllThatAreNotNewAreTouchedEverySecond) {
  EXPECT_THAT(DueAfter(500ms, false), IsEmpty());
  EXPECT_THAT(DueAfter(1s, false), ElementsAre("a", "b"));
  const api::ShieldPod gone = MarkerOn("a");
  reminders_.OnShieldPod(&gone, nullptr, now_);
  EXPECT_THAT(DueAfter(1s, false), ElementsAre("b"));
}

TEST_F(Reminders, ARefusalHasAllTouchedOnceAndItsOwnNodeForAsLongAsItStands) {
  DueAfter(1s);
  const api::Pod refused = RefusedOn("b");
  reminders_.OnPod(nullptr, &refused);
  EXPECT_THAT(DueAfter(10s), ElementsAre("a", "b"));
  EXPECT_THAT(DueAfter(1s), IsEmpty());
  EXPECT_THAT(DueAfter(20s), ElementsAre("b"));
  reminders_.OnPod(&refused, nullptr);
  EXPECT_THAT(DueAfter(20s), IsEmpty());
}

TEST_F(Reminders, ARoundThatComesTooSoonIsPutOffAndNotLost) {
  DueAfter(1s);
  const api::Pod refused = StockPod("p", R"(webhook "guard.victims.berth.dev" denied the request)");
  reminders_.OnPod(nullptr, &refused);
  EXPECT_THAT(DueAfter(1s), IsEmpty());
  EXPECT_THAT(DueAfter(9s), ElementsAre("a", "b"));
}

TEST_F(Reminders, ANominationOrABindingToAMarkedNodeIsASignToo) {
  DueAfter(1s);
  api::Pod nominated = StockPod("p", "");
  nominated.nominated_node = "a";
  reminders_.OnPod(nullptr, &nominated);
  EXPECT_THAT(DueAfter(10s), ElementsAre("a", "b"));
  const api::Pod bound{.meta = nominated.meta, .spec = nominated.spec, .node_name = "a"};
  reminders_.OnPod(&nominated, &bound);
  EXPECT_THAT(DueAfter(10s), ElementsAre("a", "b"));
  EXPECT_THAT(DueAfter(10s), IsEmpty());
}

}  // namespace
}  // namespace berth::reservation
