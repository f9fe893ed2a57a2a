#include "e2e/chaos/faults.h"

#include <algorithm>
#include <csignal>
#include <thread>

#include "e2e/lab/wait.h"

namespace berth::chaos {
namespace {

using Mishap = FaultProxy::Mishap;

constexpr Duration kSpell = std::chrono::seconds(3);

Result<> EndWith(int signal, const Replica& replica) {
  replica.process().Signal(signal);
  if (!replica.process().Wait(lab::kPatience)) return Fail("the leader does not end");
  return {};
}

Result<> KillLeader(Arena& /*arena*/, Replica& leader) { return EndWith(SIGKILL, leader); }
Result<> StopLeader(Arena& /*arena*/, Replica& leader) { return EndWith(SIGTERM, leader); }

// It wakes with Bindings that it has yet to get through, for room that its successor has given out.
Result<> PauseLeader(Arena& arena, Replica& leader) {
  leader.proxy().Inflict(Mishap::kTooManyRequests);
  std::this_thread::sleep_for(kSpell);
  leader.process().Signal(SIGSTOP);
  leader.proxy().Inflict(Mishap::kNone);
  Result<> replaced = arena.AwaitScheduling();
  std::this_thread::sleep_for(kSpell);
  leader.process().Signal(SIGCONT);
  if (replaced && !leader.process().Wait(lab::kPatience)) return Fail("the old leader goes on");
  return replaced;
}

// The successor's caches are stale, and nothing tells it so.
Result<> StopLeaderOfDeafStandby(Arena& arena, Replica& leader) {
  for (const auto& replica : arena.replicas()) {
    if (replica.get() != &leader) replica->proxy().Silence();
  }
  std::this_thread::sleep_for(kSpell);
  return EndWith(SIGTERM, leader);
}

Result<> RestartApiServer(Arena& arena, Replica& /*leader*/) {
  arena.home().StopApiServer();
  return arena.home().StartApiServer();
}

// Cutting the watches then has them resume from a version that etcd no longer has.
Result<> CompactEtcd(Arena& arena, Replica& leader) {
  return arena.home().CompactEtcd().map([&] { leader.proxy().Cut(); });
}

std::array<FaultProxy*, 2> ProxiesOf(Arena& arena, Replica& leader) {
  return {&leader.proxy(), &arena.way_to_peer()};
}

template <Mishap kMishap>
Result<> SpoilRequests(Arena& arena, Replica& leader) {
  const int64_t before = leader.proxy().spoilt();
  for (FaultProxy* proxy : ProxiesOf(arena, leader)) proxy->Inflict(kMishap);
  std::this_thread::sleep_for(kSpell);
  const bool struck = lab::WaitUntil([&] { return leader.proxy().spoilt() > before; });
  for (FaultProxy* proxy : ProxiesOf(arena, leader)) proxy->Inflict(Mishap::kNone);
  if (!struck) return Fail("the leader sends no request");
  return {};
}

template <void (FaultProxy::*kSpoil)()>
Result<> SpoilConnections(Arena& arena, Replica& leader) {
  const int64_t before = leader.proxy().spoilt();
  for (FaultProxy* proxy : ProxiesOf(arena, leader)) (proxy->*kSpoil)();
  if (lab::WaitUntil([&] { return leader.proxy().spoilt() > before; })) return {};
  return Fail("the leader has no connection");
}

}  // namespace

std::span<const Fault> Faults() {
  static const std::vector<Fault> kAll = {
      {"429", SpoilRequests<Mishap::kTooManyRequests>},
      {"500", SpoilRequests<Mishap::kServerError>},
      {"lost-replies", SpoilRequests<Mishap::kLostReply>},
      {"cut", SpoilConnections<&FaultProxy::Cut>},
      {"compaction", CompactEtcd},
      {"stop", StopLeader, std::chrono::seconds(3)},
      {"api-restart", RestartApiServer},
      {"pause", PauseLeader},
      {"kill", KillLeader, std::chrono::seconds(20)},
      {"deaf-successor", StopLeaderOfDeafStandby},
      // Last, as a new leader or a cut would mend a dead watch that had gone unnoticed.
      {"silence", SpoilConnections<&FaultProxy::Silence>},
  };
  return kAll;
}

}  // namespace berth::chaos
