#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "kube/client/config.h"
#include "kube/http/task.h"

namespace berth::kube {

// A bearer token, a client certificate, both or neither.
struct Credential {
  std::string token;
  KeyPair certificate;
  std::optional<Time> expires;

  bool operator==(const Credential&) const = default;
};

// Runs the plugin without blocking the loop. It shares our standard error, so that its own words
// reach the user; its output never appears in a failure. If the task is cancelled, it is killed.
Task<Result<Credential>> RunExecPlugin(const ExecPlugin* plugin);

}  // namespace berth::kube
