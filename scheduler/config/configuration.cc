#include "scheduler/config/configuration.h"

#include <limits>
#include <map>

#include "api/codec/yaml.h"
#include "scheduler/config/go_duration.h"
#include "scheduler/config/profile_decoder.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kConfigurationKind = "KubeSchedulerConfiguration";

// The fields of a KubeSchedulerConfiguration that are about kube-scheduler's process rather than
// its decisions. Berth is more than a scheduler, so its flags decide these.
constexpr std::array<std::string_view, 6> kProcessSettings = {
    "clientConnection", "delayCacheUntilActive", "enableContentionProfiling",
    "enableProfiling",  "leaderElection",        "parallelism"};

void CheckConfigurationType(codec::Value object) {
  const codec::Value version = object["apiVersion"];
  if (!version) {
    version.Reject(fmt::format("Required value: add apiVersion: {}", kConfigurationVersion));
  } else if (version.View() != kConfigurationVersion) {
    version.Invalid(fmt::format(
        "change it to {}, here and in any args; whatever else must change is listed with this",
        kConfigurationVersion));
  }
  if (object["kind"].View() != kConfigurationKind) {
    object["kind"].Invalid(fmt::format("must be {}", kConfigurationKind));
  }
}

// What to write instead of a top-level field of an older version. Null if no version had it.
const std::string_view* AdviceOnRetiredField(std::string_view name) {
  constexpr std::string_view kInProfile = "move it into an entry of profiles";
  constexpr std::string_view kByFlag = "remove it, and pass --http-address";
  static const std::map<std::string_view, std::string_view> kAdvice = {
      {"algorithmSource", "write the policy as plugins in an entry of profiles"},
      {"bindTimeoutSeconds", "move it into the args of VolumeBinding"},
      {"disablePreemption", "disable the plugin DefaultPreemption instead"},
      {"hardPodAffinitySymmetricWeight", "set hardPodAffinityWeight for InterPodAffinity"},
      {"healthzBindAddress", kByFlag},
      {"metricsBindAddress", kByFlag},
      {"pluginConfig", kInProfile},
      {"plugins", kInProfile},
      {"schedulerName", kInProfile},
  };
  return api::Find(kAdvice, name);
}

void CheckConfigurationFields(codec::Value object) {
  std::vector<std::string_view> known = {"apiVersion",
                                         "kind",
                                         "profiles",
                                         "extenders",
                                         "podInitialBackoffSeconds",
                                         "podMaxBackoffSeconds",
                                         "percentageOfNodesToScore"};
  known.insert(known.end(), kProcessSettings.begin(), kProcessSettings.end());
  for (const auto& [key, value] : object.Fields()) {
    if (const std::string_view* advice = AdviceOnRetiredField(key)) {
      value.Reject(fmt::format("Forbidden: no longer exists: {}", *advice));
      known.push_back(key);
    }
  }
  object.AllowOnly(known);
}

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
    const Duration given = GoDurationIn(election[key]).value_or(Duration::zero());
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

// Checks kProcessSettings by kube-scheduler's rules, so that a file is good for both or neither,
// and warns that they are ignored.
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

Queue::Backoff DecodeBackoff(codec::Value object) {
  const auto seconds = [&](std::string_view key, Duration fallback) -> Duration {
    return std::chrono::seconds(object[key].IntegerIn(1, std::numeric_limits<int32_t>::max(),
                                                      fallback / std::chrono::seconds(1)));
  };
  const Queue::Backoff defaults;
  const Queue::Backoff backoff{.initial = seconds("podInitialBackoffSeconds", defaults.initial),
                               .max = seconds("podMaxBackoffSeconds", defaults.max)};
  if (backoff.max < backoff.initial) {
    object["podMaxBackoffSeconds"].Reject(
        fmt::format("Invalid value: {}: must not be less than podInitialBackoffSeconds",
                    backoff.max / std::chrono::seconds(1)));
  }
  return backoff;
}

// As in kube-scheduler, a sole profile needs no name, and need not even be written.
ProfilePtr DecodeUnnamedProfile(codec::Value entry) {
  entry.Warn("with no schedulerName it is default-scheduler, so stop the stock scheduler first");
  return DecodeProfile("default-scheduler", entry, UnknownPlugins::kWarn);
}

std::vector<ProfilePtr> DecodeProfiles(codec::Value object) {
  const std::vector<codec::Value> entries = object["profiles"].Items();
  // No key has this name: it is an absent entry whose path reads well in the warning.
  if (entries.empty()) return {DecodeUnnamedProfile(object["profiles[0]"])};

  std::vector<ProfilePtr> profiles;
  std::set<std::string_view> names;
  for (const codec::Value entry : entries) {
    entry.AllowOnly({"schedulerName", "plugins", "pluginConfig", "percentageOfNodesToScore"});
    const codec::Value name = entry["schedulerName"];
    if (!name && entries.size() == 1) return {DecodeUnnamedProfile(entry)};
    if (name.View().empty()) {
      name.Reject("Required value: the name by which pods choose this profile");
    } else if (!names.insert(name.View()).second) {
      name.Invalid("is the name of an earlier profile");
    }
    WarnIfStockName(name);
    profiles.push_back(DecodeProfile(name.String(), entry, UnknownPlugins::kWarn));
  }
  return profiles;
}

// Its profiles are null after an error.
Configuration DecodeConfiguration(codec::Value object) {
  CheckConfigurationType(object);
  CheckConfigurationFields(object);
  CheckProcessSettings(object);
  CheckPercentageOfNodesToScore(object);
  return {.profiles = DecodeProfiles(object),
          .extenders = DecodeExtenders(object["extenders"]),
          .backoff = DecodeBackoff(object)};
}

}  // namespace

std::set<std::string> Configuration::ProfileNames() const {
  std::set<std::string> names;
  for (const ProfilePtr& profile : profiles) names.insert(profile->name);
  return names;
}

bool IsConfiguration(codec::Value object) {
  return object["kind"].View() == kConfigurationKind ||
         object["apiVersion"].View().starts_with("kubescheduler.config.k8s.io/");
}

void ValidateConfiguration(codec::Value object) { DecodeConfiguration(object); }

Result<Configuration> ParseConfiguration(std::string_view yaml) {
  const Result<std::vector<codec::YamlDocument>> documents = codec::YamlToJson(yaml);
  if (!documents) return Fail(documents.error());
  if (documents->empty()) return Fail("there is no {} in it", kConfigurationKind);
  codec::Document document(codec::Document::Mode::kStrict);
  const Result<codec::Value> object = document.Parse(documents->front().json);
  if (!object) return Fail(object.error());
  if (!object->IsObject() || !IsConfiguration(*object)) {
    return Fail("kind: must be {}", kConfigurationKind);
  }

  Configuration configuration = DecodeConfiguration(*object);
  if (!document.errors().empty()) return Fail("{}", api::ToString(document.errors()));
  if (documents->size() > 1) object->Warn("only the first document is read");
  configuration.warnings = document.warnings();
  return configuration;
}

}  // namespace berth::scheduler
