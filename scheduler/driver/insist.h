#pragma once

#include <string>

#include "kube/client/client.h"

namespace berth::scheduler {

// Creates an object whose name follows from its content, so that finding it there is success. It
// tries again while it can't tell whether the write landed.
kube::Task<Result<>> EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                   kube::Priority priority);

}  // namespace berth::scheduler
