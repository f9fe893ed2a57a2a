#include "webhooks/pod_mutations.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace berth::webhooks {
namespace {

nlohmann::json AfterOffloadHook(const nlohmann::json& pod, const api::DeviceClasses& classes = {}) {
  codec::Document document;
  nlohmann::json patch = nlohmann::json::array();
  FindPodMutation("offload")(document.Parse(pod.dump()).value(), {classes}, patch);
  return pod.patch(patch);
}

TEST(PermitOffloading, GivesBerthAndOneTolerationHoweverOftenItIsCalled) {
  auto pod = AfterOffloadHook(AfterOffloadHook(R"({"metadata": {}, "spec": {}})"_json));
  EXPECT_EQ(pod["spec"], R"({"schedulerName": "berth", "tolerations": [{"effect": "NoExecute",
      "key": "virtual-node.liqo.io/not-allowed", "operator": "Exists"}]})"_json);
}

TEST(PermitOffloading, SaysWhyAPodStaysHome) {
  auto pod = AfterOffloadHook(R"({"metadata": {}, "spec": {"hostPID": true}})"_json);
  EXPECT_EQ(pod["metadata"]["annotations"]["berth.dev/stays-home"], "it has hostPID");
  EXPECT_FALSE(pod["spec"].contains("tolerations"));
}

TEST(PermitOffloading, APodThatIsLeftToTheStockSchedulerStaysHome) {
  const auto gpus =
      std::make_shared<const api::DeviceClass>(api::DeviceClass{{.name = "gpu"}, "a.io/gpu"});
  auto pod =
      R"({"metadata": {}, "spec": {"containers": [{"resources": {"limits": {"a.io/gpu": 1}}}]}})"_json;
  EXPECT_EQ(AfterOffloadHook(pod, {gpus})["spec"], pod["spec"]);
  EXPECT_EQ(AfterOffloadHook(pod, {gpus})["metadata"]["annotations"]["berth.dev/stays-home"],
            "it has a request for a.io/gpu from DeviceClass gpu");
  pod["spec"]["schedulerName"] = "berth";
  EXPECT_TRUE(AfterOffloadHook(pod, {gpus})["spec"].contains("tolerations"));
  pod["spec"]["schedulingGroup"]["podGroupName"] = "train";
  EXPECT_EQ(AfterOffloadHook(pod)["metadata"]["annotations"]["berth.dev/stays-home"],
            "it has spec.schedulingGroup");
}

TEST(PermitOffloading, TakesItsTolerationBackIfAnotherWebhookKeepsThePodAtHome) {
  auto pod = AfterOffloadHook(R"({"metadata": {}, "spec": {"tolerations": [{"key": "a"}]}})"_json);
  pod["spec"]["hostPID"] = true;
  EXPECT_EQ(AfterOffloadHook(pod)["spec"]["tolerations"], R"([{"key": "a"}])"_json);
  pod["spec"]["nodeName"] = "liqo-west";
  EXPECT_EQ(AfterOffloadHook(pod)["spec"]["tolerations"].size(), 2);
}

TEST(PermitOffloading, LeavesAloneAPodThatOptsOut) {
  const auto pod =
      R"({"metadata": {"annotations": {"berth.dev/offload": "Never"}}, "spec": {}})"_json;
  EXPECT_EQ(AfterOffloadHook(pod), pod);
  const auto misspelt =
      R"({"metadata": {"annotations": {"berth.dev/offload": "never"}}, "spec": {}})"_json;
  EXPECT_EQ(AfterOffloadHook(misspelt), misspelt);
}

std::string WhyItStays(std::string_view spec, const nlohmann::json& choice = "true") {
  nlohmann::json pod = {{"spec", nlohmann::json::parse(spec)}};
  pod["metadata"]["annotations"]["berth.dev/offload"] = choice;
  return AfterOffloadHook(pod)["metadata"]["annotations"].value("berth.dev/stays-home", "");
}

TEST(PermitOffloading, APodThatWouldMeanSomethingElseStaysUnlessItInsists) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"({"automountServiceAccountToken": true})", "it asks for a service account's token"},
      {R"({"serviceAccountName": "ci", "volumes": [{"name": "kube-api-access-x"}]})",
       "it gets the token of a service account other than default"},
      {R"({"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{}]}}})",
       "it has required pod affinity"},
      {R"({"affinity": {"podAntiAffinity":
           {"requiredDuringSchedulingIgnoredDuringExecution": [{}]}}})",
       "it has required pod anti-affinity"},
      {R"({"topologySpreadConstraints": [{"whenUnsatisfiable": "DoNotSchedule"}]})",
       "it has a required topology spread constraint"}};
  for (const auto& [spec, why] : cases) {
    EXPECT_EQ(WhyItStays(spec), why);
    EXPECT_EQ(WhyItStays(spec, "Always"), "");
  }
  EXPECT_EQ(WhyItStays(R"({"hostIPC": true})", "Always"), "it has hostIPC");
  for (const char* source :
       {R"("projected": {"sources": [{"serviceAccountToken": {"audience": "vault"}}]})",
        R"("secret": {"secretName": "mine"})"}) {
    EXPECT_EQ(
        WhyItStays(fmt::format(R"({{"volumes": [{{"name": "kube-api-access-x", {}}}]}})", source),
                   "Always"),
        "its volume kube-api-access-x is named like the API token's, but holds something else");
  }
}

TEST(PermitOffloading, APodThatLosesNothingLeaves) {
  for (const char* spec :
       {R"({"serviceAccountName": "default", "volumes": [{"name": "kube-api-access-x"}]})",
        R"({"serviceAccountName": "ci", "automountServiceAccountToken": false})",
        R"({"topologySpreadConstraints": [{"whenUnsatisfiable": "ScheduleAnyway"}]})"}) {
    EXPECT_EQ(WhyItStays(spec), "") << spec;
  }
}

}  // namespace
}  // namespace berth::webhooks
