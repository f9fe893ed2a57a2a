#include "e2e/chaos/run.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "api/time.h"
#include "base/text.h"
#include "e2e/bench/usage.h"
#include "e2e/chaos/aftermath.h"
#include "e2e/chaos/auditor.h"
#include "e2e/chaos/churn.h"
#include "e2e/chaos/faults.h"
#include "e2e/chaos/siege.h"

namespace berth::chaos {
namespace {

using Recoveries = std::map<const Fault*, std::vector<double>>;

void PrintRecoveries(Recoveries recoveries) {
  constexpr std::string_view kRow = "{:<20}{:>6}{:>10}{:>10}  {}\n";
  fmt::print("\nSeconds from the signal, or the end of another fault, until a new pod is bound\n");
  fmt::print(kRow, "Fault", "Times", "Median", "Slowest", "Target");
  for (auto& [fault, seconds] : recoveries) {
    std::ranges::sort(seconds);
    const std::string verdict =
        !fault->target ? ""
                       : fmt::format("{}: {}", Seconds(*fault->target),
                                     seconds.back() <= Seconds(*fault->target) ? "met" : "MISSED");
    fmt::print(kRow, fault->name, seconds.size(),
               fmt::format("{:.1f}", seconds[seconds.size() / 2]),
               fmt::format("{:.1f}", seconds.back()), verdict);
  }
}

Result<> InflictFaults(Arena& arena, const RunOptions& options) {
  const Time end = Now() + std::chrono::minutes(options.minutes);
  std::vector<const Fault*> kinds;
  for (const Fault& fault : Faults()) {
    if (options.only.empty() || std::ranges::count(options.only, fault.name) > 0)
      kinds.push_back(&fault);
  }
  Siege siege(arena);
  if (Result<> begun = siege.Begin(); !begun) return begun;
  Recoveries recoveries;
  for (int count = 0; Now() < end || count < options.faults; ++count) {
    const Fault& fault = *kinds[count % kinds.size()];
    const Result<Replica*> leader = arena.AwaitLeader();
    if (!leader) return Fail(leader.error());
    fmt::print("{} fault {}: {}\n", api::FormatTime(Now()), count + 1, fault.name);
    std::fflush(stdout);

    const Time began = Now();
    Result<> recovered = fault.inflict(arena, **leader);
    const Time since = fault.target ? began : Now();
    if (recovered) recovered = arena.AwaitScheduling();
    recoveries[&fault].push_back(Seconds(Now() - since));
    if (recovered) recovered = siege.Check();
    if (!recovered) return Fail("after {}: {}", fault.name, recovered.error().message);
  }
  PrintRecoveries(std::move(recoveries));
  fmt::print("\nThe guard failed open {} time(s), each while a replica was being replaced\n",
             siege.openings());
  return {};
}

Result<> FollowMemory(Arena& arena, int minutes) {
  const Result<Replica*> leader = arena.AwaitLeader();
  if (!leader) return Fail(leader.error());
  for (int minute = 1; minute <= minutes; ++minute) {
    if ((*leader)->process().Wait(std::chrono::minutes(1))) return Fail("the leader exited");
    const Result<bench::Usage> usage = bench::UsageOf((*leader)->process().pid());
    if (!usage) return Fail(usage.error());
    fmt::print("minute {}: the leader's peak memory is {:.1f} MiB\n", minute,
               usage->peak_resident_mib);
    std::fflush(stdout);
  }
  return {};
}

Result<> Judge(const Auditor::Report& report) {
  fmt::print("\nJudged {} bindings, {} shields and {} claims; {} pods were offloaded\n",
             report.bindings, report.shields, report.claims, report.offloaded);
  fmt::print(
      "{} pods of gangs were bound, Berth made {} Reservations for gangs, and {} members of groups "
      "were held\n",
      report.gang_bindings, report.gatherings, report.held_members);
  if (!report.violations.empty()) return Fail("{}", Join(report.violations, "\n"));
  if (std::min({report.bindings, report.shields, report.claims, report.offloaded,
                report.gang_bindings, report.gatherings, report.held_members}) == 0) {
    return Fail("the churn left something untried");
  }
  return {};
}

}  // namespace

Result<> Run(const RunOptions& options) {
  const auto started = Arena::Start();
  if (!started) return Fail(started.error());
  Arena& arena = **started;

  Auditor auditor(arena.NewClient());
  std::optional<Churn> churn(std::in_place, arena.NewClient(), options.seed);
  Result<> outcome =
      options.calm ? FollowMemory(arena, options.minutes) : InflictFaults(arena, options);
  churn.reset();
  if (outcome) outcome = AwaitRest(arena);
  if (outcome) outcome = AwaitNoLeaks(arena);
  const Result<> judged = Judge(auditor.Finish());
  if (outcome && judged) return {};

  for (const auto& replica : arena.replicas()) {
    fmt::print("\nA replica's log ends:\n{}", replica->EndOfLog());
  }
  return Fail("{}\n{}", outcome ? "" : outcome.error().message,
              judged ? "" : judged.error().message);
}

}  // namespace berth::chaos
