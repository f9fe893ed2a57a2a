#include "scheduler/reservations/owner_index.h"

#include <gmock/gmock.h>

namespace berth::scheduler {
namespace {

class IndexedOwners : public ::testing::Test {
 protected:
  using Uids = std::set<std::string>;

  void File(const std::string& uid, const std::vector<api::Reservation::Owner>& owners) {
    index_.Set({.ns = "shop", .uid = uid}, owners);
  }

  Uids For(api::ObjectMeta pod) const {
    if (pod.ns.empty()) pod.ns = "shop";
    return index_.Candidates(ControllerChain(pod, Catalog()));
  }

  OwnerIndex index_;
};

TEST_F(IndexedOwners, EachKindOfOwnerIsFoundByItsOwnPodsAlone) {
  File("name", {api::Reservation::PodName{"db-0"}});
  File("controller", {api::Reservation::Controller{"StatefulSet", "db"}});
  File("placeholder", {api::Reservation::Placeholder{"db"}});
  File("label", {api::LabelSelector{{{.key = "app", .values = {"db", "cache"}}}}});
  EXPECT_EQ(For({.name = "db-0"}), Uids{"name"});
  EXPECT_EQ(For({.controller = {{"StatefulSet", "db"}}}), Uids{"controller"});
  EXPECT_EQ(For({.annotations = {{"berth.dev/placeholder", "db"}}}), Uids{"placeholder"});
  EXPECT_EQ(For({.labels = {{"app", "cache"}}}), Uids{"label"});
  EXPECT_EQ(For({.ns = "other", .name = "db-0"}), Uids{});
}

TEST_F(IndexedOwners, ASelectorThatNamesNoValueIsACandidateForEveryPod) {
  File("any", {api::LabelSelector{{{"app", api::Requirement::Operator::kNotIn, {"db"}}}}});
  EXPECT_EQ(For({}), Uids{"any"});
}

TEST_F(IndexedOwners, ALabelThatManySelectorsShareIsAvoided) {
  for (const std::string name : {"a", "b", "c"}) {
    File(name, {api::LabelSelector::Exactly({{"env", "live"}, {"service", name}})});
  }
  EXPECT_EQ(For({.labels = {{"env", "live"}, {"service", "c"}}}), (Uids{"a", "c"}));
}

TEST_F(IndexedOwners, AnEditOrARemovalForgetsTheOldOwners) {
  File("hold", {api::Reservation::PodName{"old"}, api::Reservation::PodName{"old"}});
  File("hold", {api::Reservation::PodName{"new"}});
  EXPECT_EQ(For({.name = "old"}), Uids{});
  EXPECT_EQ(For({.name = "new"}), Uids{"hold"});
  index_.Remove("hold");
  EXPECT_EQ(For({.name = "new"}), Uids{});
}

}  // namespace
}  // namespace berth::scheduler
