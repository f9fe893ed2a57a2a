#include "controllers/virtual_kubelet/resource_meter.h"

#include <gmock/gmock.h>

namespace berth::virtual_kubelet {
namespace {

using testing::HasSubstr;
using testing::Not;

class Metered : public testing::Test {
 protected:
  Metered() {
    for (const std::string name : {"db", "web"}) {
      api::ObjectMeta meta{.name = name};
      meta.ns = "shop";
      pods_[name + "-twin"] =
          std::make_shared<HomePod>(HomePod{.meta = meta, .containers = {{.name = "app"}}});
    }
  }

  static Time At(int second) { return Time(std::chrono::seconds(second)); }

  static TwinUsage Using(std::string twin, int second, double cores, int64_t bytes = 100) {
    return {std::move(twin), At(second), {{"app", {cores, bytes}}}};
  }

  std::string Read(int second, const std::vector<TwinUsage>& usage) {
    return meter_.Read(pods_, usage, At(second));
  }

  ResourceMeter::Pods pods_;
  ResourceMeter meter_;
};

TEST_F(Metered, CountersRiseAtThePeersRatesAndTheNodeHasTheSum) {
  Read(11, {Using("db-twin", 10, 9), Using("web-twin", 10, 9)});
  EXPECT_EQ(Read(31, {Using("web-twin", 20, 0.5, 300), Using("db-twin", 25, 2, 700)}),
            R"(# TYPE container_cpu_usage_seconds_total counter
container_cpu_usage_seconds_total{container="app",namespace="shop",pod="db"} 30.001000000 25000
container_cpu_usage_seconds_total{container="app",namespace="shop",pod="web"} 5.001000000 20000
# TYPE container_memory_working_set_bytes gauge
container_memory_working_set_bytes{container="app",namespace="shop",pod="db"} 700 25000
container_memory_working_set_bytes{container="app",namespace="shop",pod="web"} 300 20000
# TYPE node_cpu_usage_seconds_total counter
node_cpu_usage_seconds_total 50.001000000 31000
# TYPE node_memory_working_set_bytes gauge
node_memory_working_set_bytes 1000 31000
)");
}

TEST_F(Metered, ASampleThatIsNoNewerAddsNothing) {
  Read(10, {Using("db-twin", 10, 1)});
  Read(20, {Using("db-twin", 20, 1)});
  EXPECT_THAT(Read(21, {Using("db-twin", 20, 1)}), HasSubstr("} 10.001000000 20000\n"));
  EXPECT_THAT(Read(22, {Using("db-twin", 15, 1)}), HasSubstr("} 10.001000000 20000\n"));
}

TEST_F(Metered, TheNodesCounterDoesNotFallWhenAPodEndsAndNoValueIsZero) {
  Read(10, {Using("db-twin", 10, 1)});
  Read(20, {Using("db-twin", 20, 1)});
  pods_.clear();
  const std::string text = Read(30, {Using("db-twin", 30, 1)});
  EXPECT_THAT(text, Not(HasSubstr("pod=")));
  EXPECT_THAT(text, HasSubstr("\nnode_cpu_usage_seconds_total 10.001000000 30000\n"));
  EXPECT_THAT(text, HasSubstr("\nnode_memory_working_set_bytes 1 30000\n"));
}

TEST_F(Metered, APeerCanAddNoNameAndLowerNoCounter) {
  const auto decoded = [](std::string_view name, std::string_view time) {
    codec::Document document;
    return TwinUsage::Decode(document
                                 .Parse(fmt::format(R"({{
      "metadata": {{"name": "{}"}}, "timestamp": "{}", "containers": [
        {{"name": "app", "usage": {{"cpu": "-1", "memory": "2Ki"}}}},
        {{"name": "x\"}} 1\nforged", "usage": {{"cpu": "1", "memory": "1Gi"}}}}]}})",
                                                    name, time))
                                 .value());
  };
  Read(10, {Using("db-twin", 10, 1)});
  const std::string text =
      Read(20, {decoded("db-twin", "1970-01-01T00:00:20Z"), decoded("web-twin", "never"),
                decoded("stranger", "1970-01-01T00:00:20Z")});
  EXPECT_THAT(text, Not(testing::ContainsRegex("forged|stranger|web")));
  EXPECT_THAT(text, HasSubstr("pod=\"db\"} 0.001000000 20000\n"));
  EXPECT_THAT(text, HasSubstr("\nnode_memory_working_set_bytes 2048 20000\n"));
}

}  // namespace
}  // namespace berth::virtual_kubelet
