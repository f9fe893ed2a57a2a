#pragma once

#include <array>
#include <span>
#include <string>

#include "api/workload.h"
#include "base/result.h"

namespace berth::cli {

struct KindWithAlias {
  api::Kind kind;
  std::string_view short_name;
};

// The built-in kinds that make pods.
inline constexpr std::array<KindWithAlias, 7> kPodControllers = {
    {{api::Deployment::kKind, "deploy"},
     {api::StatefulSet::kKind, "sts"},
     {api::Job::kKind, "job"},
     {{"batch/v1", "CronJob", "cronjobs"}, "cj"},
     {api::ReplicaSet::kKind, "rs"},
     {{"apps/v1", "DaemonSet", "daemonsets"}, "ds"},
     {api::ReplicationController::kKind, "rc"}}};

// The one of `kinds` that kubectl would take `spelling` for, or null.
const KindWithAlias* FindKind(std::string_view spelling, std::span<const KindWithAlias> kinds);

struct Reference {
  api::Kind kind;
  std::string name;
};

// "KIND/NAME", where KIND is one of `kinds` in any of kubectl's spellings.
Result<Reference> ParseReference(std::string_view text, std::span<const KindWithAlias> kinds);

}  // namespace berth::cli
