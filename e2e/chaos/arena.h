#pragma once

#include <array>
#include <memory>
#include <vector>

#include "api/codec/value.h"
#include "e2e/chaos/replica.h"
#include "e2e/playground/site.h"
#include "kube/client/client.h"

namespace berth::chaos {

// A cluster with two replicas of Berth, the stock scheduler and simulated nodes, and a second one
// that its offers lead to.
class Arena {
 public:
  static Result<std::unique_ptr<Arena>> Start();

  lab::ControlPlane& home() { return *home_->cluster; }
  lab::ControlPlane& peer() { return *peer_->cluster; }
  FaultProxy& way_to_peer() { return *way_to_peer_; }
  std::array<std::unique_ptr<Replica>, 2>& replicas() { return replicas_; }

  // An admin's, which goes straight to the home cluster.
  std::unique_ptr<kube::Client> NewClient() const;

  Result<> ReviveReplicas();

  // Waits until one replica leads and the other stands by.
  Result<Replica*> AwaitLeader();

  // Creates a pod that fits anywhere, and waits until it is bound.
  Result<> AwaitScheduling();

  // A consistent list, in every namespace.
  template <typename T>
  Result<std::vector<T>> List() {
    std::vector<T> all;
    const auto keep = [&](codec::Value object) { all.push_back(codec::Decode<T>(object)); };
    return loop_.Run(client_->List(T::kKind, keep)).map([&](const auto&) { return all; });
  }

 private:
  Arena() = default;
  Result<> StartClusters();

  std::unique_ptr<lab::Site> home_;
  std::unique_ptr<lab::Site> peer_;
  std::unique_ptr<FaultProxy> way_to_peer_;
  std::array<std::unique_ptr<Replica>, 2> replicas_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  int64_t probes_ = 0;
};

}  // namespace berth::chaos
