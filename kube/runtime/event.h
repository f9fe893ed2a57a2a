#pragma once

#include <string>

namespace berth::kube {

// Something that happened to an object, as `kubectl describe` shows it.
struct Event {
  enum class Type { kNormal, kWarning };

  Type type = Type::kNormal;
  std::string reason;  // "FailedScheduling"
  std::string action;  // "Scheduling"
  std::string note;    // For people; cut to 1 KiB.
  std::string controller = "berth";
};

}  // namespace berth::kube
