#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "api/resources.h"

namespace berth::api {

// A pod in Berth's namespace that shows a slot to those who see only pods.
struct ShieldPod {
  static constexpr Kind kKind{"v1", "Pod", "pods"};
  static constexpr std::string_view kShieldLabel = "berth.dev/shield";
  static constexpr std::string_view kPriorityClass = "berth-shield";
  static constexpr int64_t kPriority = 1'000'000'000;

  // Also the values of kShieldLabel.
  enum class Role {
    kShield,   // Runs on the slot's node, and takes the idle part of it.
    kMarker,   // Never runs, but is nominated to the node, so the stock scheduler keeps it clear.
    kPending,  // Has no node, like its slot, so autoscalers add one.
  };

  ObjectMeta meta;
  Role role = Role::kShield;
  std::string reservation;  // namespace/name
  int64_t slot = 0;
  std::string node;
  Resources size;
  bool stands = false;  // A shield is admitted, a marker nominated, a pending one unschedulable.
  bool finished = false;

  // Shield pods are grouped by this: their node, or else their Reservation.
  const std::string& place() const { return role == Role::kPending ? reservation : node; }
};

// What shield pods take from Berth's own Deployment.
struct OwnDeployment {
  static constexpr Kind kKind{"apps/v1", "Deployment", "deployments"};

  ObjectMeta meta;
  std::string image;
  std::vector<std::string> pull_secrets;
};

}  // namespace berth::api
