#include "api/codec/titus.h"

#include <array>

#include <nlohmann/json.hpp>

#include "api/codec/titus_containers.h"
#include "api/codec/titus_types.h"
#include "api/titus.h"

namespace berth::codec {
namespace titus {
namespace {

struct Annotation {
  std::string_view key;
  Type type;
  std::string_view field;
};

constexpr auto kAnnotations = std::to_array<Annotation>({
    {"network.netflix.com/assign-ipv6-address", Boolean, "assignIpv6Address"},
    {"network.netflix.com/network-bursting-enabled", Boolean, "networkBurstingEnabled"},
    {"network.netflix.com/jumbo-frames-enabled", Boolean, "jumboFramesEnabled"},
    {"network.netflix.com/account-id", Text, "accountId"},
    {"network.netflix.com/elastic-ip-pool", Text, "elasticIpPool"},
    {"network.netflix.com/elastic-ips", Text, "elasticIps"},
    {"network.netflix.com/imds-require-token", Text, "imdsRequireToken"},
    {"network.netflix.com/network-mode", Text, "networkMode"},
    {"network.netflix.com/static-ip-allocation-uuid", Text, "staticIpAllocationUuid"},
    {"network.netflix.com/security-groups", List, "securityGroups"},
    {"network.netflix.com/subnet-ids", List, "subnetIds"},
    {"pod.netflix.com/cpu-bursting-enabled", Boolean, "cpuBurstingEnabled"},
    {"pod.netflix.com/fuse-enabled", Boolean, "fuseEnabled"},
    {"pod.netflix.com/kvm-enabled", Boolean, "kvmEnabled"},
    {"pod.netflix.com/seccomp-agent-net-enabled", Boolean, "seccompAgentNetEnabled"},
    {"pod.netflix.com/seccomp-agent-perf-enabled", Boolean, "seccompAgentPerfEnabled"},
    {"pod.netflix.com/traffic-steering-enabled", Boolean, "trafficSteeringEnabled"},
    {"pod.netflix.com/hostname-style", HostnameStyle, "hostnameStyle"},
    {"pod.netflix.com/sched-policy", SchedPolicy, "schedPolicy"},
    {"pod.netflix.com/pod-schema-version", Uint32, "podSchemaVersion"},
    {"pod.netflix.com/oom-score-adj", Int32, "oomScoreAdj"},
    {"pod.titus.netflix.com/entrypoint-shell-splitting-enabled", Boolean,
     "entrypointShellSplitting"},
    {"pod.titus.netflix.com/container-info", Text, "containerInfo"},
    {"pod.titus.netflix.com/system-env-var-names", List, "systemEnvVarNames"},
    {"pod.titus.netflix.com/injected-env-var-names", List, "injectedEnvVarNames"},
    {"log.netflix.com/keep-local-file-after-upload", Boolean, "logKeepLocalFile"},
    {"log.netflix.com/s3-bucket-name", Text, "logS3BucketName"},
    {"log.netflix.com/s3-path-prefix", Text, "logS3PathPrefix"},
    {"log.netflix.com/s3-writer-iam-role", Text, "logS3WriterIamRole"},
    {"log.netflix.com/stdio-check-interval", Seconds, "logStdioCheckSeconds"},
    {"log.netflix.com/upload-check-interval", Seconds, "logUploadCheckSeconds"},
    {"log.netflix.com/upload-threshold-time", Seconds, "logUploadThresholdSeconds"},
    {"log.netflix.com/upload-regexp", Regexp, "logUploadRegexp"},
    {"workload.netflix.com/name", Text, "workloadName"},
    {"workload.netflix.com/detail", Text, "workloadDetail"},
    {"workload.netflix.com/stack", Text, "workloadStack"},
    {"workload.netflix.com/sequence", Text, "workloadSequence"},
    {"workload.netflix.com/owner-email", Text, "workloadOwnerEmail"},
    {"v3.job.titus.netflix.com/id", Text, "jobId"},
    {"v3.job.titus.netflix.com/type", Text, "jobType"},
    {"v3.job.titus.netflix.com/descriptor", Text, "jobDescriptor"},
    {"v3.job.titus.netflix.com/accepted-timestamp-ms", Uint64, "jobAcceptedTimestampMs"},
    {"security.netflix.com/nflx-imds-enabled", Boolean, "nflxImdsEnabled"},
    {"security.netflix.com/workload-metadata", Text, "workloadMetadata"},
    {"security.netflix.com/workload-metadata-sig", Text, "workloadMetadataSig"},
    {"iam.amazonaws.com/role", Text, "iamRole"},
    {"kubernetes.io/egress-bandwidth", BitRate, "egressBandwidth"},
    {"kubernetes.io/ingress-bandwidth", BitRate, "ingressBandwidth"},
    {api::kTitusSpreadingKey, Spreading, "spreading"},
    {api::kTitusLatencyKey, Latency, "schedLatency"},
    {api::kTitusRuntimeKey, Seconds, "predictedRuntimeSeconds"},
});

void ReadMetadata(Value metadata, nlohmann::json& out) {
  const Value annotations = metadata["annotations"];
  for (const auto& [key, type, field] : kAnnotations) Read(annotations[key], type, out, field);
  Read(metadata["labels"]["titus.netflix.com/capacity-group"], Text, out, "capacityGroup");
  Read(metadata["labels"]["v3.job.titus.netflix.com/task-id"], Text, out, "taskId");

  // Titus asks only whether these are there, so even "false" means yes.
  if (annotations["pod.titus.netflix.com/scheduled-in-trough"]) out["scheduledInTrough"] = true;
  if (annotations["mockPod.netflix.com/runTime"]) out["mockPod"] = true;
}

}  // namespace
}  // namespace titus

nlohmann::json DecodeTitus(Value pod) {
  const Value metadata = pod["metadata"];
  if (!api::IsTitusPod({.labels = metadata["labels"].StringMap(),
                        .annotations = metadata["annotations"].StringMap()})) {
    return nullptr;
  }
  auto out = nlohmann::json::object();
  titus::ReadMetadata(metadata, out);
  titus::ReadContainers(pod, out);
  return out;
}

}  // namespace berth::codec
