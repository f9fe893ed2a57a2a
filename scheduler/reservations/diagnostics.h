#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "scheduler/reservations/quota_use.h"

namespace berth::scheduler {

// Works out why a hold might not help its owners. That takes a pass over the pods of its namespace,
// so it is done at most once a second, and less often after very many pods.
class HoldDiagnostics {
 public:
  explicit HoldDiagnostics(Cluster& cluster) : cluster_(cluster) {}

  // Its holds, workloads or quotas have changed.
  void Touch(const std::string& ns);
  void TouchAll();
  void OnPodChanged(const api::Pod& pod);

  std::optional<Time> NextDue() const;
  void Step(Time now, Decisions& decisions);

 private:
  // By the UID of each hold: the first by name of its owners that are so.
  struct Unhelped {
    std::map<std::string, const api::Pod*> outsiders;  // Of another scheduler.
    std::map<std::string, const api::Pod*> misfits;
  };

  Unhelped FindUnhelped(const std::string& ns) const;
  api::Conditions AdviceFor(const Hold& hold, const Unhelped& unhelped, const QuotaUse& quotas,
                            Time now) const;

  Cluster& cluster_;
  std::set<std::string> touched_;
  std::set<std::pair<std::string, std::string>> named_;  // The namespaces and UIDs of such pods.
  Time not_before_;
};

// Whether the condition is of a type that the HoldDiagnostics sets.
bool IsAdvice(const api::Condition& condition);

}  // namespace berth::scheduler
