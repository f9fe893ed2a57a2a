#pragma once

#include <filesystem>
#include <optional>

#include "journal/retention.h"
#include "kube/http/url.h"

namespace berth::journal {

struct Options {
  std::filesystem::path file;             // Without one, nothing is kept.
  std::optional<kube::HostPort> address;  // Where to serve it.
  Retention retention;
};

}  // namespace berth::journal
