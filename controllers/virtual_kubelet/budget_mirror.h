#pragma once

// A drain at the peer knows nothing of the disruption budgets at home. So each of those that
// selects offloaded pods has a likeness there, which lets as many of their twins go as it would
// allow.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/workload.h"
#include "controllers/virtual_kubelet/pods.h"
#include "kube/client/client.h"
#include "kube/runtime/controller.h"

namespace berth::virtual_kubelet {

// Labels a twin with the name of its budget at the peer.
inline constexpr std::string_view kBudgetLabel = "berth.dev/budget";

struct BudgetPlan {
  // `pods` are by their twins' names. As in an eviction, a pod should have only one budget, so the
  // first by name counts.
  static BudgetPlan Of(const std::map<std::string, std::shared_ptr<const HomePod>>& pods,
                       const std::vector<const api::PodDisruptionBudget*>& budgets);

  api::StringMap budget_of_twin;
  std::map<std::string, int64_t> min_available;  // By the name at the peer.
};

// Writes those over one link.
class BudgetMirror {
 public:
  BudgetMirror(kube::Client& peer, std::string origin) : peer_(peer), origin_(std::move(origin)) {}

  kube::Task<Result<kube::Requeue>> Reconcile(std::map<std::string, int64_t> wanted);

 private:
  struct Written {
    int64_t min_available = -1;  // Unknown.
    int64_t lower = -1;          // What it is to be lowered to…
    Time lower_at;               // …and when, if that is still wanted then.
  };

  kube::Task<Result<kube::Requeue>> Sync(std::map<std::string, int64_t> wanted);
  kube::Task<Result<>> List();
  kube::Task<Result<>> Write(std::string name, int64_t min_available);

  kube::Client& peer_;
  std::string origin_;
  std::optional<std::map<std::string, Written>> written_;  // Unset until they have been listed.
  Time not_before_;
};

}  // namespace berth::virtual_kubelet
