#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace berth::api {

// The API server's release. Until that is known it is 0.0, which is older than any.
struct ServerVersion {
  int64_t major = 0;
  int64_t minor = 0;
  std::string text;  // "v1.33.5-gke.1080000"

  bool IsKnown() const { return major != 0; }
  bool IsAtLeast(int64_t other_major, int64_t other_minor) const {
    return std::pair(major, minor) >= std::pair(other_major, other_minor);
  }
  // kube-scheduler does from 1.37, and may be one release behind the API server.
  bool SchedulerRecallsGatedNominations() const { return IsAtLeast(1, 38); }
  bool operator==(const ServerVersion&) const = default;
};

}  // namespace berth::api
