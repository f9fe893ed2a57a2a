#pragma once

#include <string>
#include <vector>

#include "api/pod.h"

namespace berth::api {

// What webhooks and other admission add to a workload's pods, such as a sidecar. Only a pod can
// show that, so it is remembered for the times when the workload has none.
struct Additions {
  // What `admitted` has that the pod which its template gives has not.
  static Additions Between(const Pod::Spec& templated, const Pod::Spec& admitted);

  void ApplyTo(Pod::Spec& pod) const;
  bool operator==(const Additions&) const = default;

  Resources requests;
  StringMap node_selector;
  std::vector<Toleration> tolerations;
  std::string scheduler_name;
};

}  // namespace berth::api
