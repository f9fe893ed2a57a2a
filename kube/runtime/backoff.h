#pragma once

#include <algorithm>

#include "base/clock.h"

namespace berth::kube {

// Delays that double from `first` up to `longest`.
struct Backoff {
  Duration first;
  Duration longest;

  // The delay after `failures` in a row, counted from 1.
  Duration After(int failures) const {
    Duration delay = first;
    for (int i = 1; i < failures && delay < longest; ++i) delay *= 2;
    return std::min(delay, longest);
  }
};

// Up to a fifth longer, at random, so that replicas don't act in step.
Duration Jittered(Duration delay);

}  // namespace berth::kube
