#pragma once

#include <string_view>

#include "e2e/lab/berth.h"

namespace berth::bench {

// The sum over those of a metric's series whose labels contain `labels`.
Result<double> SumOfMetric(const lab::Berth& berth, std::string_view name,
                           std::string_view labels = "");

}  // namespace berth::bench
