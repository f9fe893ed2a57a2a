#pragma once

#include <string>

#include "kube/client/config.h"
#include "kube/http/exchange.h"
#include "kube/http/loop.h"

namespace berth::virtual_kubelet {

inline constexpr Duration kLongestLog = std::chrono::hours(4);

// Answers with a twin's log as it arrives, over a connection of its own, until it ends or the
// caller hangs up. All relays share `unread_of_all`: see LogBacklog.
kube::Task<> RelayLog(kube::Loop* loop, kube::ClientConfig peer, std::string twin_name,
                      std::string query, kube::Exchange* exchange, size_t* unread_of_all);

}  // namespace berth::virtual_kubelet
