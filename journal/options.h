#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "base/clock.h"
#include "kube/http/url.h"

namespace berth::journal {

// The oldest records go once either is passed.
struct Retention {
  Duration age = std::chrono::days(90);
  int64_t bytes = 256 << 20;
};

struct Options {
  std::filesystem::path file;             // Without one, nothing is kept.
  std::optional<kube::HostPort> address;  // Where to serve it.
  Retention retention;
};

}  // namespace berth::journal
