#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "cli/model/snapshot.h"

namespace berth::cli {

// What the API server's own admission, and Berth's, would make of a new pod. Each field is empty
// if there is nothing to say.
struct Admission {
  // Changes `pod`, which has its namespace and decodes without errors. Whether quotas have room
  // for it is left to a QuotaTally.
  static Admission Of(nlohmann::json& pod, const Snapshot& snapshot);

  std::string refusal;
  std::string unknown;  // What the snapshot lacks, without which the pod's size is unknown.
  std::string warning;
};

// For a new claim that has its StorageClass.
Result<> AdmitClaim(const api::PersistentVolumeClaim& claim, const Snapshot& snapshot);

}  // namespace berth::cli
