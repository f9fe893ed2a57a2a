#pragma once

// `berth peer` closes the twins' namespace to all ingress. No NetworkPolicy can say "from pods with
// the same label as mine", so each home namespace that has twins needs one that lets them meet.

#include <string>
#include <vector>

#include "api/pod.h"
#include "api/workload.h"

namespace berth::share {

struct IsolationChanges {
  std::vector<std::string> create;  // Bodies.
  std::vector<std::string> remove;  // Names.
};

// Nothing unless `ns` has the policy api::kIsolationPolicy. The lists may be of all namespaces.
IsolationChanges PlanIsolation(const std::string& ns, const std::vector<const api::Pod*>& pods,
                               const std::vector<const api::NetworkPolicy*>& policies);

}  // namespace berth::share
