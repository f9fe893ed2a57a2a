#pragma once

#include <memory>
#include <vector>

#include "controllers/virtual_kubelet/resource_meter.h"
#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::virtual_kubelet {

// Asks the metrics API of `peer`, which may be null, about the twins' namespace. It answers or
// fails before a scraper would give up, and a failure says what to do.
kube::Task<Result<std::vector<TwinUsage>>> QueryUsage(kube::Loop* loop,
                                                      std::shared_ptr<kube::Client> peer);

}  // namespace berth::virtual_kubelet
