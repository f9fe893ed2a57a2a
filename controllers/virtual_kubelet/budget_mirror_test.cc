#include "controllers/virtual_kubelet/budget_mirror.h"

#include <gmock/gmock.h>

namespace berth::virtual_kubelet {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::Pair;

TEST(BudgetPlan, LetsAsManyReadyTwinsGoAsTheBudgetAtHomeAllows) {
  const auto pod = [](const std::string& ns, const std::string& app, const char* ready) {
    return std::make_shared<const HomePod>(HomePod{.meta = {.ns = ns, .labels = {{"app", app}}},
                                                   .status = {.conditions = {{"Ready", ready}}}});
  };
  const std::map<std::string, std::shared_ptr<const HomePod>> pods = {
      {"a", pod("shop", "web", "True")},
      {"b", pod("shop", "web", "True")},
      {"c", pod("shop", "web", "False")},
      {"d", pod("shop", "job", "True")},
      {"e", pod("lab", "web", "True")}};
  api::PodDisruptionBudget budget{{.ns = "shop", .name = "web"},
                                  api::LabelSelector::Exactly({{"app", "web"}})};
  EXPECT_THAT(BudgetPlan::Of(pods, {&budget}).budget_of_twin,
              ElementsAre(Key("a"), Key("b"), Key("c")));
  for (const auto& [allowed, least] : {std::pair(0, 2), {1, 1}, {5, 0}}) {
    budget.disruptions_allowed = allowed;
    EXPECT_THAT(BudgetPlan::Of(pods, {&budget}).min_available,
                ElementsAre(Pair(testing::_, least)));
  }
}

}  // namespace
}  // namespace berth::virtual_kubelet
