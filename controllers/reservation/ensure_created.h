#pragma once

#include <string>

#include "kube/client/client.h"

namespace berth::reservation {

// Creates an object, and tries again while it can't tell whether the write landed: see
// CreationRules. Returns its UID, or an empty one if it was there already.
kube::Client::Reply EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                  kube::Priority priority);

}  // namespace berth::reservation
