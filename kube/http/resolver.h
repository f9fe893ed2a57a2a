#pragma once

#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/ip_address.h"
#include "kube/http/task.h"

namespace berth::kube {

// The addresses of a name or a literal; never none. Blocks.
Result<std::vector<IpAddress>> ResolveNow(const std::string& host);

// The same without blocking. Asio's resolver has one thread and can't be cancelled, so there a
// peer's slow name server would hold up our own cluster's connections, and shutdown.
Task<Result<std::vector<IpAddress>>> Resolve(std::string host, Duration patience);

}  // namespace berth::kube
