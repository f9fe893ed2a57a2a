#include "testing/bench/calendar/week.h"

#include <array>

#include <fmt/core.h>

#include "testing/bench/calendar/gpu_meter.h"
#include "testing/bench/calendar/gpu_objects.h"
#include "testing/bench/calendar/job_queue.h"
#include "testing/bench/calendar/teams.h"

namespace berth::scheduler::bench {
namespace {

struct Replay {
  GpuMeter::Reading gpus;
  Teams::Outcome teams;
  JobQueue::Outcome jobs;
};

Replay ReplayWith(const Arrivals& arrivals, JobQueue::Terms terms) {
  ModelCluster cluster(kFirstMidnight);
  for (int64_t i = 0; i < kNodesOfTheWeek; ++i) cluster.Create(GpuNode(i));
  GpuMeter meter(kNodesOfTheWeek, kFirstMidnight);
  cluster.Watch(meter);
  Teams teams(cluster, arrivals.bookings, /*lend=*/terms.borrows);
  JobQueue jobs(cluster, arrivals.jobs, terms);
  cluster.RunFor(kWeek);
  return {meter.ReadAt(cluster.now()), teams.outcome(), jobs.outcome()};
}

std::string ShareOfTheWeek(double gpu_hours) {
  return fmt::format("{:.1f}%", 100 * gpu_hours / GpuHours(kNodesOfTheWeek * kGpusPerNode, kWeek));
}

std::string Describe(const JobQueue::Loss& loss) {
  return fmt::format("{} ({} pods)", ShareOfTheWeek(loss.gpu_hours), loss.pods);
}

void PrintDemand(const Arrivals& arrivals) {
  double of_bookings = 0;
  double of_jobs = 0;
  for (const Arrivals::Booking& it : arrivals.bookings)
    of_bookings += GpuHours(it.nodes * kGpusPerNode, it.end - it.start);
  for (const Arrivals::Job& it : arrivals.jobs) of_jobs += GpuHours(it.gpus, it.runs);
  fmt::print("Of the week's GPU hours, {} bookings ask for {} and {} jobs for {}\n\n",
             arrivals.bookings.size(), ShareOfTheWeek(of_bookings), arrivals.jobs.size(),
             ShareOfTheWeek(of_jobs));
}

}  // namespace

void ReplayWeek(uint64_t seed) {
  const Arrivals arrivals = Arrivals::Of(seed);
  PrintDemand(arrivals);
  const std::array replays = {ReplayWith(arrivals, {}),
                              ReplayWith(arrivals, {.states_deadlines = true}),
                              ReplayWith(arrivals, {.states_deadlines = true, .borrows = true})};
  const auto row = [&](std::string_view title, auto of) {
    fmt::print("| {} | {} | {} | {} |\n", title, of(replays[0]), of(replays[1]), of(replays[2]));
  };
  using It = const Replay&;
  fmt::print("| | Plain holds | Backfill | Lending |\n|---|---:|---:|---:|\n");
  row("GPU use", [](It it) { return ShareOfTheWeek(it.gpus.owners + it.gpus.jobs); });
  row("By owners", [](It it) { return ShareOfTheWeek(it.gpus.owners); });
  row("By jobs", [](It it) { return ShareOfTheWeek(it.gpus.jobs); });
  row("Of that, lost to recalls", [](It it) { return Describe(it.jobs.recalled); });
  row("Of that, lost at a lender's end", [](It it) { return Describe(it.jobs.out_of_time); });
  row("Idle while any job waits",
      [](It it) { return ShareOfTheWeek(it.gpus.idle_while_jobs_wait); });
  row("Of that, on a node where one would fit",
      [](It it) { return ShareOfTheWeek(it.gpus.idle_where_one_would_fit); });
  row("Jobs finished", [](It it) { return it.jobs.finished; });
  row("Jobs given up", [](It it) { return it.jobs.given_up; });
  row("Booked", [](It it) {
    return fmt::format("{} ({} bookings)", ShareOfTheWeek(it.teams.booked_gpu_hours),
                       it.teams.booked);
  });
  row("Bookings late", [](It it) { return it.teams.late; });
  row("Longest wait of an owner", [](It it) {
    return fmt::format("{:.0f} s", std::chrono::duration<double>(it.teams.longest_wait).count());
  });
}

}  // namespace berth::scheduler::bench
