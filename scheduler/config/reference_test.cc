#include "scheduler/config/reference.h"

#include <gtest/gtest.h>

#include "base/file.h"
#include "scheduler/config/built_in.h"

namespace berth::scheduler {
namespace {

TEST(GeneratedFromPlugins, ThePageAndTheRoleAreWhatThePluginsDeclare) {
  const Registry plugins = BuiltInPlugins();
  EXPECT_EQ(ReadFile("docs/plugins.md").value_or(""), PluginReference(plugins))
      << "run make generate";
  EXPECT_EQ(ReadFile("config/default/rbac-plugins.yaml").value_or(""), PluginRole(plugins))
      << "run make generate";
}

}  // namespace
}  // namespace berth::scheduler
