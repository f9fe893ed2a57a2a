#pragma once

#include <string>
#include <unordered_map>

#include "api/codec/pod.h"
#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

// Tells users why their pods are pending, in an Event and the PodScheduled condition, which
// autoscalers read. Only the latest report for a pod is written, and none once it is bound.
class PodReporter {
 public:
  PodReporter(kube::Manager& manager, kube::Informer<api::Pod>& pods);

  void Report(ReportUnscheduled report);
  kube::Task<> Run() { return controller_.Run(); }

 private:
  kube::Task<Result<kube::Requeue>> Write(std::string key);

  kube::Manager& manager_;
  const kube::Informer<api::Pod>& pods_;
  std::unordered_map<std::string, ReportUnscheduled> latest_;  // By the pod's key.
  kube::Controller controller_;
};

}  // namespace berth::scheduler
