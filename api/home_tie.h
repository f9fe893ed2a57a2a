#pragma once

#include <cstdint>

namespace berth::api {

// What ties a pod to its own cluster, of all that api::Pod keeps no other trace of. It is the first
// of these that applies, so that one which can be overridden never hides one which can't.
enum class HomeTie : uint8_t {
  kNone,
  kHostNamespace,
  kVolume,        // Of a type that can't travel.
  kAsksForToken,  // With automountServiceAccountToken.
  kNamedAccount,  // It gets the token of a service account other than `default`.
};

}  // namespace berth::api
