#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "api/codec/reservation.h"
#include "e2e/owners/observer.h"

namespace berth::owners {

// Records each binding of a pod in the namespace `stock`, and each version of each Reservation, to
// tell afterwards whether such a pod was ever given CPU that was held. Nodes are all of one size.
class HeldRoom {
 public:
  HeldRoom(const kube::ClientConfig& cluster, int64_t node_millicores);

  std::vector<std::string> Trespasses() const;
  size_t stock_bindings() const;

  // Of those with a controller, at one time. A hold that lets a slot go shows only here.
  int64_t most_stock_pods() const;

 private:
  struct Binding {
    Observer<api::Pod>::Ptr pod;
    int64_t taken = 0;  // On its node, by stock pods and daemons, with itself.
  };

  void OnPod(const Observer<api::Pod>::Ptr& old, const Observer<api::Pod>::Ptr& now);
  int64_t HeldWhenBound(const api::Pod& pod) const;

  const int64_t node_millicores_;
  mutable std::mutex mutex_;
  std::map<std::string, int64_t> taken_;  // By node.
  int64_t stock_pods_ = 0;
  int64_t most_stock_pods_ = 0;
  std::vector<Binding> bindings_;
  Objects<api::Reservation> versions_;  // In order.
  Observer<api::Pod> pods_;
  Observer<api::Reservation> reservations_;
};

}  // namespace berth::owners
