#pragma once

#include <string>

#include "base/result.h"
#include "kube/client/config.h"

namespace berth::bench {

// The seconds that a client which decides nothing needs for the writes of that many handovers, from
// the first owner's creation to the last marker's deletion. It leaves the cluster empty again.
Result<double> TimeBareHandovers(const kube::ClientConfig& cluster, int owners,
                                 const std::string& cpu);

}  // namespace berth::bench
