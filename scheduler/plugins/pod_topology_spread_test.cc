#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include <gtest/gtest.h>

#include "testing/rig/builders.h"
#include "testing/rig/either_cpu.h"
#include "testing/rig/rig.h"

namespace berth::scheduler {
namespace {

class SpreadArithmetic : public testing::OnEitherCpu {
 protected:
  using ByName = std::map<std::string, int64_t>;

  // Some nodes have no zone, and some have gone and left a hole among the rows.
  void DrawCluster(testing::Rig& rig) {
    zones_.clear();
    peers_.clear();
    for (int64_t i = 40 + UpTo(30); i > 0; --i) {
      const std::string node = fmt::format("n{}", i);
      const std::string zone = UpTo(9) == 0 ? "" : fmt::format("z{}", UpTo(4));
      const std::string labels = fmt::format("metadata: {{labels: {{zone: {}}}}}", zone);
      rig.Set(testing::MakeNode(node, "cpu: 8", zone.empty() ? "" : labels));
      const int64_t pods = UpTo(2);
      for (int64_t pod = 0; pod < pods; ++pod) {
        rig.Set(testing::MakeOwner(fmt::format("{}-{}", node, pod), "cpu: 1",
                                   fmt::format("spec: {{nodeName: {}}}", node)));
      }
      if (UpTo(9) == 0) {
        rig.Delete(node);
        continue;
      }
      zones_[node] = zone;
      if (!zone.empty()) peers_[zone] += pods;
    }
  }

  static api::Pod Spreading(int64_t max_skew, std::string_view action) {
    constexpr std::string_view kSpec =
        "spec: {{topologySpreadConstraints: [{{topologyKey: zone, maxSkew: {}, "
        "whenUnsatisfiable: {}, labelSelector: {{matchLabels: {{app: web}}}}}}]}}";
    return testing::MakeOwner("new", "cpu: 1", fmt::format(kSpec, max_skew, action));
  }

  ByName PlainScores(int64_t max_skew) const {
    constexpr int64_t kWeight = 2;
    ByName costs;
    for (const auto& [zone, pods] : peers_) {
      costs[zone] = std::llround(static_cast<double>(pods) * std::log(peers_.size() + 2) +
                                 static_cast<double>(max_skew - 1));
    }
    const auto [least, most] = std::ranges::minmax(costs | std::views::values);
    ByName scores;
    for (const auto& [node, zone] : zones_) {
      scores[node] = zone.empty() ? 0 : kWeight * (100 * (most + least - costs[zone]) / most);
    }
    return scores;
  }

  std::map<std::string, std::string> zones_;  // By node.
  ByName peers_;                              // By zone.
};

INSTANTIATE_TEST_SUITE_P(, SpreadArithmetic, ::testing::Bool(), testing::OnEitherCpu::NameOf);

TEST_P(SpreadArithmetic, ScoresAndVerdictsEqualPlainArithmetic) {
  for (int round = 0; round < 10; ++round) {
    testing::Rig rig;
    DrawCluster(rig);
    const int64_t fewest = std::ranges::min(peers_ | std::views::values);
    for (const int64_t max_skew : {int64_t{1}, 1 + UpTo(9), int64_t{INT32_MAX}}) {
      EXPECT_EQ(rig.ScoresOf("PodTopologySpread", Spreading(max_skew, "ScheduleAnyway")),
                PlainScores(max_skew));
      const ByName feasible =
          rig.ScoresOf("NodeResourcesFit", Spreading(max_skew, "DoNotSchedule"));
      for (const auto& [node, zone] : zones_) {
        const bool fits = !zone.empty() && peers_[zone] + 1 - fewest <= max_skew;
        EXPECT_EQ(feasible.contains(node), fits) << node << " in round " << round;
      }
    }
  }
}

}  // namespace
}  // namespace berth::scheduler
