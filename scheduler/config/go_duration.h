#pragma once

#include <optional>

#include "api/codec/value.h"
#include "api/time.h"

namespace berth::scheduler {

// Value::Duration without days, since kube-scheduler must be able to read the same file.
inline std::optional<Duration> GoDurationIn(codec::Value json) {
  if (!json) return std::nullopt;
  const Result<Duration> duration = api::ParseGoDuration(json.IsString() ? json.View() : "");
  if (duration) return *duration;
  json.Invalid(duration.error().message);
  return std::nullopt;
}

}  // namespace berth::scheduler
