#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth::virtual_kubelet {

// Which fields of a pod's spec one peer keeps. An API server silently drops a field that it doesn't
// know or whose feature gate is off, so a twin with a field that is new here is tried as a dry run.
class FieldSupport {
 public:
  // `pod` is the body that would create a twin.
  bool Includes(std::string_view pod) const;

  // Fails, naming the field, if the peer's `answer` to a dry run of `pod` lacks one.
  Result<> Learn(std::string_view pod, std::string_view answer);

 private:
  std::set<std::string> kept_;  // Such as "spec.containers.securityContext.procMount".
};

}  // namespace berth::virtual_kubelet
