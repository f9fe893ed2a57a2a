#pragma once

#include <string>

#include "controllers/virtual_kubelet/request.h"
#include "kube/client/config.h"
#include "kube/http/exchange.h"
#include "kube/http/loop.h"

namespace berth::virtual_kubelet {

// Answers an exec, attach or port-forward by opening the same at the twin, and then copies bytes
// until both sides have ended. They speak SPDY or WebSocket to each other, and Berth reads neither.
kube::Task<> RelayStream(kube::Loop* loop, kube::ClientConfig peer, std::string twin_name,
                         PodRequest request, kube::Exchange* exchange);

}  // namespace berth::virtual_kubelet
