#include "scheduler/ledger/catalog.h"

#include <gmock/gmock.h>

#include "testing/rig/builders.h"

namespace berth::scheduler {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class CatalogTest : public ::testing::Test {
 protected:
  api::ReplicaSet Set(const std::string& name, const std::string& controller) {
    api::ReplicaSet set;
    set.meta = {.ns = "shop", .name = name, .controller = {{"Deployment", controller}}};
    catalog.Set(std::make_shared<const api::ReplicaSet>(set));
    return set;
  }

  std::vector<std::string> SetsOf(const std::string& controller) const {
    const auto names = catalog.ControlledBy<api::ReplicaSet>("shop", controller);
    return {names.begin(), names.end()};
  }

  Catalog catalog;
};

TEST_F(CatalogTest, AControllerHasNoChildrenOfOneWhoseNameBeginsWithItsOwn) {
  Set("web-1", "web");
  Set("web-2", "web");
  Set("web-x-1", "web-x");
  EXPECT_THAT(SetsOf("web"), ElementsAre("web-1", "web-2"));
}

TEST_F(CatalogTest, FollowsAChildThatIsAdoptedOrRemoved) {
  const api::ReplicaSet first = Set("web-1", "web");
  Set("web-1", "api");
  EXPECT_THAT(SetsOf("web"), IsEmpty());
  EXPECT_THAT(SetsOf("api"), ElementsAre("web-1"));
  catalog.Remove(first);
  EXPECT_THAT(SetsOf("api"), IsEmpty());
}

}  // namespace
}  // namespace berth::scheduler
