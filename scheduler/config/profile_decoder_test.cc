#include "scheduler/config/profile_decoder.h"

#include <gmock/gmock.h>

#include "scheduler/config/built_in.h"
#include "scheduler/config/reference.h"
#include "testing/rig/builders.h"

namespace berth::scheduler {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string ErrorOf(std::string_view spec) {
  const Result<ProfilePtr> profile = ParseProfile("mine", testing::ToJson(spec));
  return profile ? "" : profile.error().message;
}

std::string ErrorOfArgs(std::string_view plugin, std::string_view args) {
  return ErrorOf(fmt::format("pluginConfig: [{{name: {}, args: {{{}}}}}]", plugin, args));
}

std::vector<std::string> At(Point point, std::string_view plugins) {
  const auto profile =
      ParseProfile("mine", testing::ToJson(fmt::format("plugins: {{{}}}", plugins)));
  std::vector<std::string> entries;
  for (const Profile::Entry& entry : profile.value()->At(point)) {
    entries.push_back(fmt::format("{}*{}", entry.name, entry.weight));
  }
  return entries;
}

TEST(ProfileArgs, AnErrorGivesThePathTheValueAndTheRule) {
  EXPECT_EQ(ErrorOfArgs("NodeBandwidthFit", "nodeBandwidth: fast"),
            "spec.pluginConfig[0].args.nodeBandwidth: Invalid value: \"fast\": must be a quantity "
            "such as 500m, 2, 100M or 4Gi");
}

TEST(ProfileArgs, AllErrorsComeAtOnceAndNearMissesAreNamed) {
  const std::string error =
      ErrorOfArgs("NodeBandwidthFit", "nodeBandwith: 1G, reservedBandwidthForSystem: -1");
  EXPECT_THAT(error, HasSubstr(R"(did you mean "nodeBandwidth"?)"));
  EXPECT_THAT(error, HasSubstr("must be from 0 to 1P"));
}

TEST(ProfileArgs, TheKindIsThePluginsNamePlusArgs) {
  EXPECT_THAT(ErrorOfArgs("NodeBandwidthFit", "kind: BandwidthFitArgs"),
              HasSubstr("must be NodeBandwidthFitArgs, the plugin's name plus Args"));
}

TEST(ProfileArgs, TheSystemMayReserveNothingButNotEverything) {
  EXPECT_EQ(ErrorOfArgs("NodeBandwidthFit", "reservedBandwidthForSystem: 0"), "");
  EXPECT_THAT(ErrorOfArgs("NodeBandwidthFit", "nodeBandwidth: 10M"),
              HasSubstr("must be less than nodeBandwidth"));
}

TEST(ProfileArgs, TheRatioStrategyNeedsAShape) {
  for (const std::string curve : {"", ", requestedToCapacityRatio: {shape: []}"}) {
    EXPECT_THAT(ErrorOfArgs("NodeResourcesFit",
                            "scoringStrategy: {type: RequestedToCapacityRatio" + curve + "}"),
                HasSubstr("needs a shape with at least one point"));
  }
}

TEST(ProfileArgs, UnknownRepeatedAndNeedlessEntriesAreRefused) {
  EXPECT_THAT(ErrorOfArgs("NodeBandwithFit", ""), HasSubstr(R"(did you mean "NodeBandwidthFit"?)"));
  EXPECT_THAT(ErrorOfArgs("NodePorts", "a: 1"), HasSubstr("NodePorts takes no args"));
  EXPECT_THAT(ErrorOf("pluginConfig: [{name: NodePorts}, {name: NodePorts}]"),
              HasSubstr("configured twice"));
}

TEST(ProfilePlugins, ListingADefaultOverridesItsWeightAndItStillRunsOnce) {
  const auto score = At(Point::kScore, "score: {enabled: [{name: NodeBandwidthFit, weight: 7}]}");
  EXPECT_EQ(score.front(), "NodeBandwidthFit*7");
  EXPECT_EQ(score.size(), At(Point::kScore, "").size());
  EXPECT_THAT(At(Point::kScore, "multiPoint: {enabled: [{name: TaintToleration}]}"),
              Contains("TaintToleration*1"));
}

TEST(ProfilePlugins, SeveralThatAreListedBothUnderScoreAndUnderMultiPointEachRunOnce) {
  EXPECT_THAT(At(Point::kScore, R"(
      multiPoint: {disabled: [{name: '*'}], enabled: [{name: PrioritySort}, {name: DefaultBinder},
        {name: ImageLocality}, {name: NodeAffinity, weight: 9}, {name: TaintToleration}]},
      score: {enabled: [{name: TaintToleration, weight: 4}, {name: NodeAffinity, weight: 5}]})"),
              ElementsAre("TaintToleration*4", "NodeAffinity*5", "ImageLocality*1"));
}

TEST(ProfilePlugins, AStarLeavesOnlyWhatIsListed) {
  EXPECT_THAT(
      At(Point::kScore, "score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}"),
      ElementsAre("NodeAffinity*1"));
  EXPECT_THAT(ErrorOf("plugins: {multiPoint: {disabled: [{name: '*'}]}}"),
              HasSubstr("queueSort: Required value"));
}

TEST(ProfilePlugins, APluginCannotBeEnabledWhereItDoesNothing) {
  EXPECT_THAT(ErrorOf("plugins: {score: {enabled: [{name: NodePorts}]}}"),
              HasSubstr("is not a score plugin"));
}

TEST(ProfilePlugins, ReservationIsOnEverywhereOrNowhere) {
  EXPECT_THAT(At(Point::kPreBind, "preBind: {disabled: [{name: '*'}]}"),
              ElementsAre("DynamicResources*1", "Reservation*1"));
  EXPECT_THAT(
      At(Point::kPreBind,
         "preBind: {disabled: [{name: '*'}]}, multiPoint: {disabled: [{name: Reservation}]}"),
      ElementsAre("DynamicResources*1"));
}

TEST(PluginRegistry, MergingKeepsTheOrderAndWatchesEachKindOnce) {
  Registry plugins = BuiltInPlugins();
  const size_t kinds = plugins.Watches().size();
  plugins.Merge({{.name = "Mine", .watches = plugins.Watches()}});
  EXPECT_EQ(plugins.types().back().name, "Mine");
  EXPECT_EQ(plugins.Watches().size(), kinds);
  EXPECT_THAT(PluginReference(plugins), ::testing::HasSubstr("## Mine"));
  EXPECT_DEATH(plugins.Merge({{.name = "Mine"}}), "two plugins are named Mine");
}

}  // namespace
}  // namespace berth::scheduler
