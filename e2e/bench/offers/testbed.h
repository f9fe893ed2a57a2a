#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "e2e/bench/offers/cluster.h"
#include "e2e/bench/usage.h"

namespace berth::bench::offers {

// A consumer that runs Berth and has no node of its own, and a provider that runs kube-scheduler
// over simulated nodes. Every peer is a namespace of that one provider.
class Testbed {
 public:
  static Result<Testbed> Start(int provider_pods);

  Cluster& consumer() { return *consumer_; }
  Cluster& provider() { return *provider_; }
  Result<Usage> UsageOfBerth() { return UsageOf(consumer_->site().berth->process().pid()); }

  // Gives each new peer a namespace on the provider and a Secret on the consumer. Returns their
  // ids.
  Result<std::vector<std::string>> AddPeers(int count);
  Result<> CreateOffers(const std::vector<std::string>& peers, int pods_each);

  // Leaves the consumer with no offer and a new Berth, so that no measurement pays for another.
  Result<> Reset();

 private:
  Testbed() = default;
  Result<> AdmitConsumer();

  std::unique_ptr<Cluster> provider_;
  std::unique_ptr<Cluster> consumer_;
  std::string consumer_token_;  // For the provider.
  int peers_added_ = 0;
};

}  // namespace berth::bench::offers
