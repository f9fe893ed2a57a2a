#pragma once

#include <string>

#include "kube/client/config.h"
#include "kube/http/stream_server.h"

namespace berth::virtual_kubelet {

// Answers with a twin's log as it arrives, over a connection of its own. All relays share
// `unread_of_all`: see LogBacklog.
kube::Task<> RelayLog(kube::Loop* loop, kube::ClientConfig peer, std::string twin_name,
                      std::string query, kube::Exchange* exchange, size_t* unread_of_all);

}  // namespace berth::virtual_kubelet
