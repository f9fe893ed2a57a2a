#include "scheduler/config/process_settings.h"

#include <limits>

namespace berth::scheduler {
namespace {

constexpr int64_t kLargestSetting = std::numeric_limits<int32_t>::max();

void WarnIgnored(codec::Value setting, std::string_view why) {
  if (setting) setting.Warn(fmt::format("ignored: {}", why));
}

void CheckClientConnection(codec::Value client) {
  client.AllowOnly({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  for (const char* key : {"kubeconfig", "acceptContentTypes", "contentType"}) client[key].View();
  if (client["qps"].IsString() || (client["qps"] && !client["qps"].Quantity())) {
    client["qps"].Invalid("must be a number");
  }
  client["burst"].IntegerIn(0, kLargestSetting);
  WarnIgnored(client, "Berth connects by --kubeconfig, and has no rate limit");
}

void CheckLeaderElection(codec::Value election) {
  election.AllowOnly({"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod",
                      "resourceLock", "resourceName", "resourceNamespace"});
  WarnIgnored(election, "Berth elects by --leader-elect, with a Lease of its own");
  const bool elect = election["leaderElect"].Bool(true);
  const auto period = [&](std::string_view key, int default_seconds) -> Duration {
    const Duration given = election[key].Duration().value_or(Duration::zero());
    if (elect && given < Duration::zero()) election[key].Invalid("must not be negative");
    return given > Duration::zero() ? given : std::chrono::seconds(default_seconds);
  };
  period("retryPeriod", 2);
  const Duration lease = period("leaseDuration", 15);
  if (period("renewDeadline", 10) >= lease && elect) {
    election["leaseDuration"].Reject(
        "Invalid value: must be longer than renewDeadline; they are 15s and 10s unless set");
  }
  for (const char* key : {"resourceName", "resourceNamespace"}) election[key].View();
  const std::string_view lock = election["resourceLock"].View();
  if (elect && !lock.empty() && lock != "leases")
    election["resourceLock"].Invalid("must be leases");
}

}  // namespace

void CheckProcessSettings(codec::Value configuration) {
  CheckClientConnection(configuration["clientConnection"]);
  CheckLeaderElection(configuration["leaderElection"]);
  configuration["parallelism"].IntegerIn(1, kLargestSetting);
  WarnIgnored(configuration["parallelism"], "Berth decides on one thread");
  for (const char* key :
       {"delayCacheUntilActive", "enableContentionProfiling", "enableProfiling"}) {
    if (configuration[key].Bool()) WarnIgnored(configuration[key], "Berth has no such switch");
  }
}

}  // namespace berth::scheduler
