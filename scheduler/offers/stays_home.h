#pragma once

#include <optional>
#include <string>

#include "api/pod.h"
#include "scheduler/ledger/catalog.h"

namespace berth::scheduler {

// Why no peer may have the pod, for a reason of its own or of its namespace. See
// api/offload_rules.h.
std::optional<std::string> WhyItStaysHome(const api::Pod& pod, const Catalog& catalog);

}  // namespace berth::scheduler
