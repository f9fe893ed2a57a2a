#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// The pods that a workload would make next, in their order. For as long as this lives, their claims
// are in the catalog, and those that it has seated are in the ledger.
class SupposedPods {
 public:
  // `hold` must have a likeness.
  SupposedPods(Cluster& cluster, const Profile& profile, const Hold& hold);
  ~SupposedPods();
  SupposedPods(const SupposedPods&) = delete;
  SupposedPods& operator=(const SupposedPods&) = delete;

  api::Pod Next();

  // As the binder would, so every plugin that keeps state knows of it. No preemption can choose it.
  void Seat(api::Pod pod, const SlotKey& slot, const api::Resources& size);

 private:
  std::string NextName();
  void MakeClaim(const api::ClaimTemplate& wanted, const std::string& name);
  template <typename T>
  void Suppose(T object);

  Cluster& cluster_;
  const Profile& profile_;
  const Hold& hold_;
  std::set<std::string> placed_;  // The names of the pods that have a node.
  int64_t next_ordinal_;
  WhatIf what_if_;
  std::vector<std::function<void()>> undo_;
};

}  // namespace berth::scheduler
