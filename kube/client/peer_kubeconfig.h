#pragma once

#include <string_view>

#include "base/result.h"
#include "kube/client/config.h"

namespace berth::kube {

enum class Loopback { kDeny, kAllow };

// Reads a kubeconfig that someone else wrote. It may hold an https server, an inline authority and
// inline credentials, and nothing else: no file, program, proxy or default of ours is ever used.
// The result has tight limits on replies, and an address check that refuses link-local, multicast
// and cloud metadata addresses. Failures name fields but never show their values.
Result<ClientConfig> ParsePeerKubeconfig(std::string_view text, Loopback loopback);

}  // namespace berth::kube
