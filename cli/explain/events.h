#pragma once

#include <vector>

#include "cli/explain/explanation.h"

namespace berth::cli {

// The oldest first. They are an extra, so it is no failure if they may not be read.
std::vector<Explanation::Event> FetchEvents(Cluster& cluster, const api::ObjectMeta& object);

}  // namespace berth::cli
