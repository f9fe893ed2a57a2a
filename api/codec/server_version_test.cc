#include "api/codec/server_version.h"

#include <gtest/gtest.h>

#include "api/codec/testing.h"

namespace berth::codec {
namespace {

TEST(ServerVersion, IsReadAsManagedClustersAndOtherBuildsReportIt) {
  for (const char* reply : {"{major: '1', minor: '33', gitVersion: v1.33.5}",
                            "{major: '1', minor: 33+, gitVersion: v1.33.5-gke.1080000}",
                            "{major: '1', minor: 33+, gitVersion: v0.0.0-master}",
                            "{major: '', minor: '', gitVersion: v1.33.5+k3s1}"}) {
    const auto version = DecodeYaml<api::ServerVersion>(reply);
    EXPECT_TRUE(version.IsAtLeast(1, 4)) << reply;
    EXPECT_TRUE(version.IsAtLeast(1, 33)) << reply;
    EXPECT_FALSE(version.IsAtLeast(1, 34)) << reply;
  }
}

TEST(ServerVersion, ThatCannotBeReadIsOlderThanAny) {
  for (const char* reply : {"{}", "{gitVersion: v}", "{major: '1', minor: x, gitVersion: v1.x}"}) {
    const auto version = DecodeYaml<api::ServerVersion>(reply);
    EXPECT_FALSE(version.IsKnown()) << reply;
    EXPECT_FALSE(version.IsAtLeast(1, 0)) << reply;
  }
}

TEST(ServerVersion, MarkersAreTouchedUnlessEverySchedulerThatMayRunRecallsThem) {
  EXPECT_FALSE(api::ServerVersion().SchedulerRecallsGatedNominations());
  EXPECT_FALSE((api::ServerVersion{1, 37}.SchedulerRecallsGatedNominations()));
  EXPECT_TRUE((api::ServerVersion{1, 38}.SchedulerRecallsGatedNominations()));
}

}  // namespace
}  // namespace berth::codec
