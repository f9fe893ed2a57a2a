#include "e2e/bench/metrics.h"

#include "base/text.h"

namespace berth::bench {

Result<double> SumOfMetric(const lab::Berth& berth, std::string_view name,
                           std::string_view labels) {
  return berth.HttpGet("/metrics").map([&](const std::string& metrics) {
    double sum = 0;
    for (const std::string_view line : Split(metrics, '\n')) {
      if (line.starts_with(name) && line.find(labels) != std::string_view::npos)
        sum += std::stod(std::string(line.substr(line.rfind(' '))));
    }
    return sum;
  });
}

}  // namespace berth::bench
