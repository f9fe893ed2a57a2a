#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "api/placement.h"
#include "api/pod_affinity.h"
#include "api/resources.h"

namespace berth::api {

// A pod in Berth's namespace that shows a slot to those who see only pods.
struct ShieldPod {
  static constexpr Kind kKind{"v1", "Pod", "pods"};
  static constexpr std::string_view kShieldLabel = "berth.dev/shield";
  static constexpr std::string_view kGroupLabel = "berth.dev/shield-group";
  static constexpr std::string_view kReservationKey = "berth.dev/reservation";  // An annotation.
  static constexpr std::string_view kPriorityClass = "berth-shield";
  static constexpr std::string_view kCalendar =
      "calendar";  // As a reservation: all that is booked on its node.
  static constexpr int64_t kPriority = 1'000'000'000;

  // Also the values of kShieldLabel.
  enum class Role {
    kShield,   // Runs on the slot's node, and takes the idle part of it.
    kMarker,   // Never runs, but is nominated to the node, so the stock scheduler keeps it clear.
    kPending,  // Has no node, like its slot, so autoscalers add one.
  };

  // Where an autoscaler is to think that it can go.
  struct Wants {
    Placement placement;
    std::vector<AffinityTerm> affinity;  // Required terms.

    bool operator==(const Wants&) const = default;
  };

  // A node's labels for these. Either is empty if it doesn't say.
  struct Platform {
    std::string os;
    std::string arch;
  };

  ObjectMeta meta;
  Role role = Role::kShield;
  std::string reservation;  // namespace/name
  std::string pod;          // The same, if a pending shield asks for a pod instead.
  int64_t slot = 0;
  std::string node;
  std::string domain;  // With packBy: the value that a pending shield asks for, if it names one.
  Resources size;
  bool stands = false;  // A shield is admitted, a marker nominated, a pending one unschedulable.
  bool finished = false;
  bool blocks_disruption = false;  // It has Karpenter's annotation.

  // Shield pods are grouped by this: their node, or else what they ask for. Only that has a slash.
  std::string place() const {
    if (role != Role::kPending) return node;
    return pod.empty() ? reservation : "pod " + pod;
  }
};

// The value of kGroupLabel, by which the pods of one Reservation can keep apart.
inline std::string ShieldGroupOf(std::string_view reservation) {
  return DerivedName("of", reservation);
}

// What shield pods take from Berth's own Deployment.
struct OwnDeployment {
  static constexpr Kind kKind{"apps/v1", "Deployment", "deployments"};

  ObjectMeta meta;
  std::string image;
  std::vector<std::string> pull_secrets;
};

}  // namespace berth::api
