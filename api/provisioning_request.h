#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/condition.h"
#include "api/field_error.h"
#include "api/meta.h"

namespace berth::api {

// The class of the ProvisioningRequests that Berth serves.
inline constexpr std::string_view kHoldClass = "hold.berth.dev";

// Annotations by which a pod names its request and that request's class, in both spellings.
inline constexpr std::array<std::string_view, 2> kConsumeRequestKeys = {
    "autoscaling.x-k8s.io/consume-provisioning-request",
    "cluster-autoscaler.kubernetes.io/consume-provisioning-request"};
inline constexpr std::array<std::string_view, 2> kProvisioningClassKeys = {
    "autoscaling.x-k8s.io/provisioning-class-name",
    "cluster-autoscaler.kubernetes.io/provisioning-class-name"};

// Cluster Autoscaler's kind, with which Kueue asks for room before it starts a job.
struct ProvisioningRequest {
  static constexpr Kind kKind{"autoscaling.x-k8s.io/v1", "ProvisioningRequest",
                              "provisioningrequests", true, true};

  // Types of conditions.
  static constexpr std::string_view kAccepted = "Accepted";
  static constexpr std::string_view kProvisioned = "Provisioned";
  static constexpr std::string_view kFailed = "Failed";
  static constexpr std::string_view kBookingExpired = "BookingExpired";

  struct PodSet {
    std::string pod_template;  // Its name, in the request's namespace.
    int64_t count = 0;
  };

  ObjectMeta meta;
  std::string class_name;
  StringMap parameters;
  std::vector<PodSet> pod_sets;
  Conditions conditions;
  FieldErrors errors;  // Of the spec. Its CRD is not Berth's, and may check less.
};

// Whether a pod with these annotations consumes a request of Berth's class.
bool ConsumesAHoldRequest(const StringMap& annotations);

}  // namespace berth::api
