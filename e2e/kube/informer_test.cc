#include "kube/runtime/informer.h"

#include <thread>

#include "e2e/kube/fixture.h"

namespace berth::e2e {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class RealInformer : public ApiServerTest {
 protected:
  RealInformer() {
    informer_.OnChange([this](const auto& old, const auto& now) {
      const char* change = !old ? "added" : (now ? "changed" : "deleted");
      changes_.push_back(fmt::format("{} {}", change, (now ? now : old)->meta.name));
    });
  }

  void StartAndSync() {
    tasks_.Spawn(informer_.Run());
    ASSERT_TRUE(RunUntil([&] { return informer_.Synced(); }));
  }

  std::vector<std::string> NextChanges(size_t count) {
    RunUntil([&] { return changes_.size() >= count; });
    return std::exchange(changes_, {});
  }

  static std::unique_ptr<kube::Client> ClientWithPagesOfTwo() {
    kube::ClientConfig config = AdminConfig();
    config.page_size = 2;
    return kube::Client::For(config).value();
  }

  std::vector<std::string> changes_;
  const std::unique_ptr<kube::Client> reader_ = ClientWithPagesOfTwo();
  kube::Informer<ConfigMap> informer_{*reader_, {.ns = ns_, .labels = "!hidden"}};
  kube::TaskGroup tasks_{loop_};
};

TEST_F(RealInformer, ReportsTheListAndThenEachChangeWithinItsSelection) {
  ASSERT_TRUE(CreateConfigMap("a"));
  StartAndSync();
  ASSERT_TRUE(CreateConfigMap("b"));
  Kubectl({"label", "configmap/a", "tier=web"});
  Kubectl({"label", "configmap/b", "hidden=yes"});
  EXPECT_THAT(NextChanges(4), ElementsAre("added a", "added b", "changed a", "deleted b"));
  EXPECT_EQ(informer_.Find(ns_ + "/a")->meta.labels.at("tier"), "web");
  EXPECT_EQ(informer_.Find(ns_ + "/b"), nullptr);
}

TEST_F(RealInformer, CatchingUpBringsWhatHappenedWhileItWasNotWatching) {
  ASSERT_TRUE(CreateConfigMap("a"));
  loop_.Run(informer_.CatchUp());
  ASSERT_TRUE(CreateConfigMap("b"));
  Kubectl({"delete", "configmap/a"});
  loop_.Run(informer_.CatchUp());
  EXPECT_THAT(std::exchange(changes_, {}), UnorderedElementsAre("added a", "added b", "deleted a"));

  // Past one page it watches, and so sees even what came and went.
  for (const char* name : {"c", "d", "e"}) ASSERT_TRUE(CreateConfigMap(name));
  Kubectl({"delete", "configmap/e"});
  loop_.Run(informer_.CatchUp());
  EXPECT_THAT(changes_, ElementsAre("added c", "added d", "added e", "deleted e"));
}

// The backlog overflows the sockets' buffers, and the reader is so slow that the server ends the
// first watch with most of it unsent.
TEST_F(RealInformer, CatchingUpOutlastsABacklogThatOneWatchCannotBring) {
  constexpr size_t kBacklog = 40;
  loop_.Run(informer_.CatchUp());
  const std::string body = fmt::format(
      R"({{"metadata": {{"generateName": "big-"}}, "data": {{"a": "{:x<500000}"}}}})", "");
  for (size_t i = 0; i < kBacklog; ++i) {
    ASSERT_TRUE(loop_.Run(client_->Create({ConfigMap::kKind, ns_}, body)));
  }
  informer_.OnChange([this](const auto& /*old*/, const auto& /*now*/) {
    if (changes_.size() == 1) std::this_thread::sleep_for(std::chrono::seconds(2));
  });
  loop_.Run(informer_.CatchUp());
  EXPECT_EQ(changes_.size(), kBacklog);
}

// A restarted API server has no history from before its start, so it answers the watch with 410.
TEST_F(RealInformer, ListsAgainWhenTheHistoryIsGoneAndReportsOnlyTheDifference) {
  for (const char* name : {"same", "edited", "gone", "reborn"}) ASSERT_TRUE(CreateConfigMap(name));
  StartAndSync();
  ASSERT_EQ(NextChanges(4).size(), 4);

  // The informer sees none of this: its watch dies first, and its loop is not running.
  cluster().StopApiServer();
  ASSERT_TRUE(cluster().StartApiServer());
  Kubectl({"delete", "configmap", "gone", "reborn"});
  Kubectl({"create", "configmap", "reborn"});
  for (const char* label : {"a=1", "b=2"}) Kubectl({"label", "configmap/edited", label});
  cluster().StopApiServer();
  ASSERT_TRUE(cluster().StartApiServer());

  EXPECT_THAT(NextChanges(4), UnorderedElementsAre("deleted gone", "deleted reborn", "added reborn",
                                                   "changed edited"));
  ASSERT_TRUE(CreateConfigMap("later"));
  EXPECT_THAT(NextChanges(1), ElementsAre("added later"));
}

TEST_F(RealInformer, ARecentKindThatTheServerLacksHasNoObjects) {
  constexpr api::Kind kLater{"later.k8s.io/v1", "Thing", "things", false, /*is_optional=*/true};
  kube::Informer<ConfigMap> things(*reader_, kLater, codec::Decode<ConfigMap>);
  loop_.Run(things.CatchUp());
  EXPECT_TRUE(things.Synced());
  EXPECT_TRUE(things.Absent());
}

}  // namespace
}  // namespace berth::e2e
