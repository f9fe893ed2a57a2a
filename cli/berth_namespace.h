#pragma once

#include <string>

#include "base/result.h"
#include "cli/cluster.h"

namespace berth::cli {

inline constexpr const char* kUsualNamespace = "berth-system";

// The namespace that Berth is installed in, by its ClusterRoleBinding, which no tenant can forge.
// It is the usual one if there is no such binding, or the user may not read it.
Result<std::string> FindBerthNamespace(Cluster& cluster);

}  // namespace berth::cli
