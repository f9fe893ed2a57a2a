#pragma once

// For chains of steps that stop at the first failure: `if (started) started = …`.

#include <memory>
#include <string>

#include "base/result.h"

namespace berth::lab {

inline Result<> Succeeded(const Result<std::string>& output) {
  if (output) return {};
  return Fail(output.error());
}

template <typename T>
Result<> Keep(Result<std::unique_ptr<T>> started, std::unique_ptr<T>& owner) {
  if (!started) return Fail(started.error());
  owner = std::move(*started);
  return {};
}

}  // namespace berth::lab
