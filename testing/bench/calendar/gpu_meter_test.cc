#include "testing/bench/calendar/gpu_meter.h"

#include <gtest/gtest.h>

#include "testing/bench/calendar/gpu_objects.h"
#include "testing/bench/objects.h"

namespace berth::scheduler::bench {
namespace {

using namespace std::chrono_literals;

api::Pod OnNode(int64_t node, api::Pod pod) {
  pod.node_name = NodeName(node);
  return pod;
}

TEST(GpuMeter, CountsFreeGpusAsIdleOnlyWhereAWaitingJobWouldFit) {
  GpuMeter meter(2, kFirstMidnight);
  const api::Pod owner = OnNode(0, GpuPod("team", 0, 6));
  const api::Pod waiting = GpuPod(kJobApp, 0, 4);
  const api::Pod running = OnNode(1, waiting);
  meter.OnPod(nullptr, &owner, kFirstMidnight);
  meter.OnPod(nullptr, &waiting, kFirstMidnight + 1h);
  meter.OnPod(&waiting, &running, kFirstMidnight + 3h);
  meter.OnPod(&owner, nullptr, kFirstMidnight + 4h);

  const GpuMeter::Reading reading = meter.ReadAt(kFirstMidnight + 6h);
  EXPECT_DOUBLE_EQ(reading.owners, 6 * 4);
  EXPECT_DOUBLE_EQ(reading.jobs, 4 * 3);
  EXPECT_DOUBLE_EQ(reading.idle_while_jobs_wait, (2 + 8) * 2);
  EXPECT_DOUBLE_EQ(reading.idle_where_one_would_fit, 8 * 2);
}

}  // namespace
}  // namespace berth::scheduler::bench
