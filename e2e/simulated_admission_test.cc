// `berth simulate` beside the API server's own admission, on generated rules and pods.

#include <random>

#include <nlohmann/json.hpp>

#include "api/codec/pod.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

class SimulatedAdmission : public SchedulingTest {
 protected:
  using Json = nlohmann::json;

  SimulatedAdmission() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  bool OneIn(unsigned chances) { return dice_() % chances == 0; }
  std::string Cpus(unsigned from, unsigned to) {
    return std::to_string(100 * (from + dice_() % (to - from + 1))) + "m";
  }

  Json Object(const char* api_version, const char* kind, const std::string& name) const {
    return {{"apiVersion", api_version},
            {"kind", kind},
            {"metadata", {{"name", name}, {"namespace", tenant_}}}};
  }

  Json SomeLimitRange() {
    Json container = {{"type", "Container"}};
    if (OneIn(2)) container["min"]["cpu"] = Cpus(1, 2);
    if (OneIn(2)) container["defaultRequest"]["cpu"] = Cpus(2, 4);
    if (OneIn(2)) container["default"]["cpu"] = Cpus(4, 7);
    if (OneIn(2)) container["max"]["cpu"] = Cpus(7, 9);
    if (OneIn(3)) container["maxLimitRequestRatio"]["cpu"] = "2500m";
    Json pod = {{"type", "Pod"}};
    if (OneIn(4)) pod["min"]["cpu"] = Cpus(2, 5);
    if (OneIn(4)) pod["max"]["cpu"] = Cpus(9, 14);
    Json range = Object("v1", "LimitRange", "sizes");
    range["spec"]["limits"] = Json::array({container, pod});
    return range;
  }

  Json SomeQuota() {
    Json quota = Object("v1", "ResourceQuota", "team");
    quota["spec"]["hard"][OneIn(2) ? "pods" : "count/pods"] = std::to_string(5 + dice_() % 8);
    if (!OneIn(4)) quota["spec"]["hard"][OneIn(2) ? "cpu" : "requests.cpu"] = Cpus(15, 50);
    if (OneIn(2)) quota["spec"]["hard"]["limits.cpu"] = Cpus(25, 70);
    if (OneIn(3)) quota["spec"]["scopes"] = Json::array({"NotTerminating"});
    return quota;
  }

  Json SomeContainer(const std::string& name) {
    Json container = {{"name", name}, {"image", "app"}};
    if (!OneIn(3)) container["resources"]["requests"]["cpu"] = Cpus(1, 6);
    if (!OneIn(3)) container["resources"]["limits"]["cpu"] = Cpus(5, 9);
    return container;
  }

  Json SomePod(const std::string& name) {
    Json pod = Object("v1", "Pod", name);
    Json& spec = pod["spec"];
    spec["containers"].push_back(SomeContainer("app"));
    if (OneIn(4)) spec["containers"].push_back(SomeContainer("second"));
    if (OneIn(4)) {
      spec["initContainers"].push_back(SomeContainer("init"));
      if (OneIn(2)) spec["initContainers"][0]["restartPolicy"] = "Always";
    }
    if (OneIn(8)) spec["resources"]["limits"]["cpu"] = Cpus(28, 30);
    if (OneIn(4)) spec["activeDeadlineSeconds"] = 3600;
    if (OneIn(3)) spec["runtimeClassName"] = OneIn(6) ? "missing" : ns();
    if (OneIn(20)) spec["priorityClassName"] = "missing";
    return pod;
  }

  Json Berth(lab::Arguments arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    arguments.insert(arguments.end(),
                     {"--output=json", "--kubeconfig=" + cluster().kubeconfig().string()});
    const lab::Output output = lab::RunCommand(arguments, input).value();
    EXPECT_NE(output.out, "") << output.err;
    return Json::parse(output.out);
  }

  // In a new namespace, forecasts some pods and then creates them. Gives how many were created.
  int Compare(int round, int count) {
    tenant_ = fmt::format("{}-{}", ns(), round);
    const lab::Kubectl kubectl = cluster().kubectl().In(tenant_);
    Kubectl({"create", "namespace", tenant_});
    const std::string rules = SomeLimitRange().dump() + SomeQuota().dump();
    SCOPED_TRACE(rules);
    EXPECT_TRUE(kubectl({"create", "--filename=-"}, rules));
    EXPECT_EVENTUALLY(kubectl.Get("quota/team", "{.status.used}").value_or("").empty(), false);
    EXPECT_EVENTUALLY(kubectl.Get("serviceaccount/default", "{.kind}").has_value(), true);

    std::map<std::string, std::string> pods;
    std::string all;
    for (int i = 0; i < count; ++i) {
      const std::string name = fmt::format("pod-{}", i);
      all += pods[name] = SomePod(name).dump();
    }
    const Json forecast = Berth({"simulate", "--filename=-"}, all);
    (void)kubectl({"create", "--filename=-"}, all);
    const Json created = Json::parse(kubectl({"get", "pods", "--output=json"}).value())["items"];
    EXPECT_EQ(forecast["pods"].size(), count);
    for (const Json& it : forecast["pods"]) {
      const bool exists = std::ranges::any_of(
          created, [&](const Json& pod) { return pod["metadata"]["name"] == it["name"]; });
      EXPECT_EQ(!it["node"].is_null(), exists) << it["message"] << "\n" << pods[it["name"]];
    }
    for (const Json& pod : created) ExpectSameSize(pods[pod["metadata"]["name"]], pod, rules);
    Kubectl({"delete", "namespace", tenant_, "--wait=false"});
    return static_cast<int>(created.size());
  }

  // It fits a node with exactly the CPU that the API server has given it, and no smaller one.
  void ExpectSameSize(const std::string& manifest, const Json& stored, const std::string& rules) {
    codec::Document document;
    const int64_t millis =
        codec::Decode<api::Pod>(document.Parse(stored.dump()).value()).spec->requests[api::kCpu];
    for (const int64_t room : {millis, std::max<int64_t>(millis - 1, 0)}) {
      Json node = Object("v1", "Node", "exact");
      node["status"]["capacity"]["cpu"] = fmt::format("{}m", room);
      const std::string files = node.dump() + Runtime().dump() + rules + manifest;
      EXPECT_EQ(Berth({"simulate", "--filename=-"}, files)["fits"], room == millis) << manifest;
    }
  }

  Json Runtime() const {
    return {{"apiVersion", "node.k8s.io/v1"},
            {"kind", "RuntimeClass"},
            {"metadata", {{"name", ns()}}},
            {"handler", "kata"},
            {"overhead", {{"podFixed", {{"cpu", "250m"}}}}}};
  }

 private:
  std::minstd_rand dice_{13};
  std::string tenant_;
};

TEST_F(SimulatedAdmission, TheSamePodsAreRefusedAndTheOthersHaveTheSameSize) {
  constexpr int kRounds = 12;
  constexpr int kPodsPerRound = 12;
  AddNode("roomy", {.cpu = "1000"});
  Apply(Runtime().dump());
  int created = 0;
  for (int round = 0; round < kRounds; ++round) created += Compare(round, kPodsPerRound);
  RecordProperty("created", created);
  EXPECT_GT(created, kRounds * kPodsPerRound / 5);
  EXPECT_LT(created, kRounds * kPodsPerRound * 4 / 5);
  Kubectl({"delete", "runtimeclass", ns()});
}

}  // namespace
}  // namespace berth::e2e
