#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "api/resource_slice.h"
#include "base/clock.h"

// What the guard's webhook asks the scheduler's core, and what that answers.
namespace berth::api {

// The guard looks after room for this long after it was last held. Another scheduler's view may lag
// that much, and may show a shield gone before it shows the pod that took over.
inline constexpr Duration kGuardAfterHold = std::chrono::minutes(1);

// The refusal of a Binding, which the other scheduler copies into its pod's condition.
inline constexpr std::string_view kBeforeRefusedNode = "the room that the pod needs on node ";

// What the API server puts before any refusal of a preemption.
inline constexpr std::string_view kVictimsHookDenied = R"("guard.victims.berth.dev" denied)";

// Another scheduler wants to bind a pod.
struct BindingReview {
  std::string ns;
  std::string name;
  std::string uid;  // May be empty.
  std::string node;
  bool dry_run = false;
};

// Another scheduler wants to mark a pod as its victim, which it does before deleting it.
struct PreemptionReview {
  std::string victim_uid;
  bool dry_run = false;
};

// Another scheduler wants to give these devices to a ResourceClaim.
struct AllocationReview {
  std::string claim_uid;
  std::vector<DeviceId> devices;
  bool dry_run = false;
  bool may_share = false;  // It uses a feature by which two claims can rightly have one device.
};

using GuardReview = std::variant<BindingReview, PreemptionReview, AllocationReview>;

struct Ruling {
  enum class Kind {
    kAdmit,
    kRefuse,
    kUnsure,  // The watches may yet show what decides it.
  };

  Kind kind = Kind::kAdmit;
  std::string reason;  // Of a refusal. It names nothing of another namespace.
};

}  // namespace berth::api
