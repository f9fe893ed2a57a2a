#pragma once

#include <memory>
#include <string>

#include "e2e/playground/site.h"
#include "kube/client/config.h"

namespace berth::owners {

// A cluster with the controller manager, kube-scheduler and Berth.
struct Testbed {
  static Result<std::unique_ptr<Testbed>> Start(int node_count = 0, lab::NodeOptions node = {});

  // The command `berth reserve --for WORKLOAD --count COUNT --wait`.
  lab::Arguments Reserve(const std::string& ns, const std::string& workload, int count) const;

  std::unique_ptr<lab::Site> site;
  std::unique_ptr<lab::Process> scheduler;
  kube::ClientConfig admin;
};

}  // namespace berth::owners
