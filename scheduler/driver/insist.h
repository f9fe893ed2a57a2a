#pragma once

#include <string>

#include "kube/client/client.h"

namespace berth::scheduler {

// Creates an object, and tries again while it can't tell whether the write landed: see
// CreationRules.
kube::Task<Result<>> EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                   kube::Priority priority);

}  // namespace berth::scheduler
