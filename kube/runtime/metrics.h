#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

namespace prometheus {
class Registry;
}

namespace berth::kube {

// What /metrics shows. Safe for any thread. The same name and labels always give the same series,
// which lives as long as this object; look it up once, and keep users' names out of labels.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  Metrics();
  ~Metrics();

  prometheus::Counter& Counter(const std::string& name, const std::string& help,
                               const Labels& labels = {});
  prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                           const Labels& labels = {});

  // For a series that is named after an object, when that goes.
  void RemoveGauge(const std::string& name, const std::string& help, const Labels& labels);

  // Without `buckets`, for durations in seconds, from a tenth of a millisecond to half a minute.
  prometheus::Histogram& Histogram(const std::string& name, const std::string& help,
                                   const Labels& labels = {}, std::vector<double> buckets = {});

  // In Prometheus' text format.
  std::string Render() const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace berth::kube
