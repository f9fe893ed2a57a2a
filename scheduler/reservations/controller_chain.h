#pragma once

#include <optional>

#include "api/meta.h"
#include "scheduler/ledger/catalog.h"

namespace berth::scheduler {

// A pod, and the Deployment or CronJob above its ReplicaSet or Job.
struct ControllerChain {
  ControllerChain(const api::ObjectMeta& pod, const Catalog& catalog);

  bool Has(std::string_view kind, std::string_view name) const {
    const auto is_it = [&](const auto& it) { return it && it->kind == kind && it->name == name; };
    return is_it(pod.controller) || is_it(above);
  }

  const api::ObjectMeta& pod;
  std::optional<api::OwnerReference> above;
  bool incomplete = false;  // The ReplicaSet or Job has yet to reach us: its watch may lag.
};

}  // namespace berth::scheduler
