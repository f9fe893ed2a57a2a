#pragma once

// The meaning of a cluster and a user in our own kubeconfig. Relative paths start from `folder`,
// which holds the file that defines the entry.

#include <filesystem>

#include "api/codec/value.h"
#include "base/result.h"
#include "kube/client/config.h"

namespace berth::kube {

Result<Endpoint> DecodeCluster(codec::Value cluster, const std::filesystem::path& folder);

// `cluster`, and the `endpoint` made from it, are for a plugin that asks about them.
Result<UserConfig> DecodeUser(codec::Value user, const std::filesystem::path& folder,
                              codec::Value cluster, const Endpoint& endpoint);

}  // namespace berth::kube
