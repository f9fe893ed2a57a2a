#pragma once

// For chains of steps that stop at the first failure: `if (started) started = …`.

#include <utility>

#include "base/result.h"

namespace berth::lab {

template <typename T>
Result<> Succeeded(const Result<T>& output) {
  if (output) return {};
  return Fail(output.error());
}

template <typename T>
Result<> Keep(Result<T> started, T& owner) {
  if (!started) return Fail(started.error());
  owner = std::move(*started);
  return {};
}

}  // namespace berth::lab
