#include "kube/runtime/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace berth::kube {

Metrics::Metrics() : registry_(std::make_unique<prometheus::Registry>()) {}
Metrics::~Metrics() = default;

Metrics::Tenancy Metrics::Let(const std::string& label, const std::string& value) {
  const auto leave = [this, key = Labels::value_type(label, value)](Tenant* tenant) {
    const std::scoped_lock lock(mutex_);
    if (--tenant->tenancies > 0) return;
    for (const auto& [series, remove] : tenant->removers) remove();
    tenants_.erase(key);
  };
  const std::scoped_lock lock(mutex_);
  Tenant& tenant = tenants_[{label, value}];
  ++tenant.tenancies;
  return {&tenant, leave};
}

template <typename Family, typename... Buckets>
auto& Metrics::Add(Family& family, const Labels& labels, const Buckets&... buckets) {
  const std::scoped_lock lock(mutex_);
  auto& series = family.Add(labels, buckets...);
  for (const Labels::value_type& label : labels) {
    const auto tenant = tenants_.find(label);
    if (tenant == tenants_.end()) continue;
    tenant->second.removers[&series] = [&family, &series] { family.Remove(&series); };
    break;
  }
  return series;
}

prometheus::Counter& Metrics::Counter(const std::string& name, const std::string& help,
                                      const Labels& labels) {
  return Add(prometheus::BuildCounter().Name(name).Help(help).Register(*registry_), labels);
}

prometheus::Gauge& Metrics::Gauge(const std::string& name, const std::string& help,
                                  const Labels& labels) {
  return Add(prometheus::BuildGauge().Name(name).Help(help).Register(*registry_), labels);
}

void Metrics::RemoveGauge(const std::string& name, const std::string& help, const Labels& labels) {
  auto& family = prometheus::BuildGauge().Name(name).Help(help).Register(*registry_);
  family.Remove(&family.Add(labels));
}

prometheus::Histogram& Metrics::Histogram(const std::string& name, const std::string& help,
                                          const Labels& labels, std::vector<double> buckets) {
  if (buckets.empty()) buckets = {0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30};
  auto& family = prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_);
  return Add(family, labels, buckets);
}

std::string Metrics::Render() const {
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

}  // namespace berth::kube
