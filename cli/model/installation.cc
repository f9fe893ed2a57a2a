#include "cli/model/installation.h"

#include <algorithm>
#include <ranges>

#include "api/shield_pod.h"
#include "cli/berth_namespace.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

constexpr api::Kind kLeaseKind{"coordination.k8s.io/v1", "Lease", "leases"};
constexpr const char* kLeaseName = "berth";

// A leader renews its Lease every two seconds.
constexpr Duration kTwoRenewals = std::chrono::seconds(4);

// Allows for a failover, and for a clock that is a little off.
constexpr Duration kTimeToExpire = std::chrono::seconds(30);

// What one namespace has of Berth.
struct Traces {
  bool has_shields = false;
  std::optional<Time> renewed;  // If it has the Lease.
  bool has_holder = false;
  std::string lease_version;

  bool LooksAlive() const { return has_holder && renewed && abs(Now() - *renewed) < kTwoRenewals; }
};
using TracesByNamespace = std::map<std::string, Traces>;

TracesByNamespace FindShields(const Snapshot& snapshot) {
  TracesByNamespace all = {{kUsualNamespace, {}}};
  for (const scheduler::PodPtr& pod : snapshot.Of<api::Pod>() | std::views::values) {
    if (pod->meta.labels.contains(api::ShieldPod::kShieldLabel) &&
        pod->spec->priority >= api::ShieldPod::kPriority) {
      all[pod->meta.ns].has_shields = true;
    }
  }
  return all;
}

// An earlier installation may have left traces behind. Any tenant can make a Lease, but none a
// shield.
const TracesByNamespace::value_type& Likeliest(const TracesByNamespace& all) {
  return *std::ranges::max_element(all, {}, [](const auto& it) {
    const auto& [ns, traces] = it;
    const bool is_usual = ns == kUsualNamespace;
    return std::tuple(traces.has_shields, traces.has_shields && traces.LooksAlive(),
                      is_usual && traces.renewed, traces.LooksAlive(), traces.renewed, is_usual);
  });
}

// Our clock may be off, so only a Lease that stays as it is proves anything.
bool StaysUnrenewed(Cluster& cluster, const std::string& ns, const std::string& version) {
  bool unchanged = false;
  const auto has_changed = [&] {
    unchanged = false;
    const auto compare = [&](codec::Value lease) {
      unchanged = lease["metadata"]["resourceVersion"].View() == version;
    };
    return cluster.Read({kLeaseKind, ns, kLeaseName}, compare).map([&] { return !unchanged; });
  };
  return !cluster.Await(has_changed, kTwoRenewals, "") && unchanged;
}

// For a user who may not read Leases, and a Berth that runs without one.
std::string FindOverdueReservation(const Snapshot& snapshot) {
  for (const auto& [key, it] : snapshot.Of<api::Reservation>()) {
    const std::optional<Time> expiry = it->status.expires_at;
    if (expiry && !api::IsFinal(it->status.phase) && Now() - *expiry > kTimeToExpire) {
      return fmt::format("Reservation {} should have ended {} ago", key, ShowSpan(Now() - *expiry));
    }
  }
  return "";
}

}  // namespace

Installation Installation::InDump(const Snapshot& snapshot) {
  return {Likeliest(FindShields(snapshot)).first};
}

Installation Installation::Find(Cluster& cluster, const Snapshot& snapshot) {
  TracesByNamespace all = FindShields(snapshot);
  const kube::Target leases =
      kube::Target(kLeaseKind).With("fieldSelector", fmt::format("metadata.name={}", kLeaseName));
  (void)cluster.ForEach(leases, [&](codec::Value lease) {
    Traces& traces = all[lease["metadata"]["namespace"].String()];
    traces.renewed = lease["spec"]["renewTime"].Time();
    traces.has_holder = !lease["spec"]["holderIdentity"].View().empty();
    traces.lease_version = lease["metadata"]["resourceVersion"].String();
  });
  const auto& [ns, traces] = Likeliest(all);
  if (!traces.renewed) return {ns, FindOverdueReservation(snapshot)};
  if (traces.LooksAlive() || !StaysUnrenewed(cluster, ns, traces.lease_version)) return {ns};
  return {ns, fmt::format("its Lease was last renewed {} ago", ShowSpan(Now() - *traces.renewed))};
}

std::string Installation::Notice() const {
  return fmt::format(
      "Berth is not running: {}. Until it is back, its pods wait, statuses are stale, and room is "
      "held only where a shield stands, even if its Reservation has ended. See: kubectl get pods "
      "-n {}",
      why_down, ns);
}

}  // namespace berth::cli
