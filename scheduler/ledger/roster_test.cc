#include "scheduler/ledger/roster.h"

#include <gmock/gmock.h>

#include "testing/rig/builders.h"

namespace berth::scheduler {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

class RosterTest : public ::testing::Test {
 protected:
  api::ObjectMeta Set(std::string_view name, const std::string& controller,
                      const std::string& ns = "shop") {
    const auto pod = std::make_shared<api::Pod>(testing::MakePod(name, "cpu: 1"));
    pod->meta.ns = ns;
    if (!controller.empty()) pod->meta.controller = {.kind = "Job", .name = controller};
    roster.Set(pod);
    return pod->meta;
  }

  std::vector<std::string> PodsOf(const std::string& controller) const {
    std::vector<std::string> names;
    for (const api::Pod* pod : roster.ControlledBy("shop", controller))
      names.push_back(pod->meta.name);
    return names;
  }

  Roster roster;
};

TEST_F(RosterTest, FindsThePodsOfAControllerInItsNamespace) {
  Set("a", "train");
  Set("b", "train");
  Set("c", "serve");
  Set("d", "train", "other");
  Set("e", "");
  EXPECT_THAT(PodsOf("train"), UnorderedElementsAre("a", "b"));
}

TEST_F(RosterTest, FollowsAPodThatIsAdoptedOrphanedOrRemoved) {
  Set("a", "");
  Set("a", "train");
  EXPECT_THAT(PodsOf("train"), ElementsAre("a"));
  Set("a", "serve");
  EXPECT_THAT(PodsOf("train"), IsEmpty());
  EXPECT_THAT(PodsOf("serve"), ElementsAre("a"));
  Set("a", "");
  EXPECT_THAT(PodsOf("serve"), IsEmpty());

  api::ObjectMeta last_seen = Set("a", "train");
  last_seen.controller.reset();
  roster.Remove(last_seen);
  EXPECT_THAT(PodsOf("train"), IsEmpty());
}

TEST_F(RosterTest, KeepsMisfitsUntilThePodGoes) {
  const api::ObjectMeta pod = Set("a", "");
  roster.NoteMisfits(pod, {"launch"});
  Set("a", "train");
  EXPECT_THAT(roster.MisfitsOf(pod), ElementsAre("launch"));
  roster.Remove(pod);
  EXPECT_THAT(roster.MisfitsOf(pod), IsEmpty());
}

}  // namespace
}  // namespace berth::scheduler
