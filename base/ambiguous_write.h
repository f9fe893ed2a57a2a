#pragma once

#include <string>

#include "base/clock.h"
#include "base/result.h"

// Writes to an API server that fail, and yet may have been stored.
namespace berth {

// A write whose reply was lost may land this much later: an API server's default request timeout.
inline constexpr Duration kLongestInFlight = std::chrono::seconds(60);

inline constexpr int kNoReply = 0;
inline constexpr int kFirstServerError = 500;

// An admission webhook that is down also gives a 500, but before anything is stored.
inline bool IsAmbiguous(const Error& error) {
  return error.code == kNoReply ||
         (error.code >= kFirstServerError &&
          error.message.find("failed calling webhook") == std::string::npos);
}

}  // namespace berth
