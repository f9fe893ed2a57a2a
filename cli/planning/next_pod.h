#pragma once

#include <string>

#include "cli/model/snapshot.h"

namespace berth::cli {

// The JSON of the workload's next pod, as admission leaves it. The API server is asked in a dry
// run, so that every webhook has its say. If it declines, the pod is worked out from `rules`, which
// are from Snapshot::ReadForAdmission. Fails if no such pod could be created, whatever else ended.
Result<std::string> NextPodOf(codec::Value workload, Cluster& cluster, const Snapshot& rules);

// Fails, saying how many would be, unless `count` more such pods are within the quotas now.
Result<> CheckQuotasAdmit(int64_t count, codec::Value pod, const Snapshot& rules);

}  // namespace berth::cli
