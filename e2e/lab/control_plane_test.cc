#include "e2e/lab/control_plane.h"

#include <future>

#include <gmock/gmock.h>

#include "e2e/lab/berth.h"
#include "e2e/lab/wait.h"

namespace berth::lab {
namespace {

TEST(ControlPlane, RunsBesideAnotherSurvivesAnOutageAndLeavesNoFiles) {
  auto starting = std::async(std::launch::async, [] { return ControlPlane::Start(); });
  auto first = ControlPlane::Start();
  const auto second = starting.get();
  ASSERT_TRUE(first) << first.error().message;
  ASSERT_TRUE(second) << second.error().message;
  const Kubectl kubectl = (*first)->kubectl();

  ASSERT_TRUE(kubectl({"create", "configmap", "note", "--from-literal=text=kept"}));
  EXPECT_FALSE((*second)->kubectl()({"get", "configmap/note"}));

  (*first)->StopApiServer();
  EXPECT_FALSE(kubectl({"get", "configmap/note"}));
  ASSERT_TRUE((*first)->StartApiServer());
  EXPECT_EQ(kubectl.Get("configmap/note", "{.data.text}"), "kept");

  const std::filesystem::path files = (*first)->files().path();
  first->reset();
  EXPECT_FALSE(std::filesystem::exists(files));
}

TEST(ControlPlane, QuotesTheLogOfAProgramThatExits) {
  const auto cluster = ControlPlane::Start({.api_server_flags = {"--no-such-flag"}});
  ASSERT_FALSE(cluster);
  EXPECT_THAT(cluster.error().message, testing::HasSubstr("unknown flag: --no-such-flag"));
}

TEST(ControlPlane, RunsTheStockControllersAndScheduler) {
  const auto cluster = ControlPlane::Start({.controller_manager = true, .scheduler = true});
  ASSERT_TRUE(cluster) << cluster.error().message;
  const Kubectl kubectl = (*cluster)->kubectl();
  const Result<> installed = InstallBerth(**cluster);
  ASSERT_TRUE(installed) << installed.error().message;

  // With no node, Berth's own pod gets exactly this far: past Pod Security, to the scheduler.
  const Kubectl system = kubectl.In("berth-system");
  ASSERT_TRUE(system({"scale", "deployment/berth", "--replicas=1"}));
  EXPECT_TRUE(WaitUntil([&] {
    return system.Get("pods", "{.items[*].status.conditions[*].reason}") == "Unschedulable";
  }));
}

}  // namespace
}  // namespace berth::lab
