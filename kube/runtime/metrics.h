#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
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
// which lives as long as this object or its Tenancy; look it up once.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  // For a label that names something which comes and goes. Series that get the label while it has
  // a Tenancy are removed with the last one, which must not outlive this object.
  using Tenancy = std::shared_ptr<void>;

  Metrics();
  ~Metrics();

  Tenancy Let(const std::string& label, const std::string& value);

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
  struct Tenant {
    int tenancies = 0;
    std::map<const void*, std::function<void()>> removers;  // By series.
  };

  template <typename Family, typename... Buckets>
  auto& Add(Family& family, const Labels& labels, const Buckets&... buckets);

  std::mutex mutex_;
  std::map<Labels::value_type, Tenant> tenants_;
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace berth::kube
