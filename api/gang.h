#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "api/meta.h"
#include "api/resources.h"
#include "base/result.h"

// A gang is pods of one namespace that are bound together or not at all.
namespace berth::api {

// Labels on pods.
inline constexpr std::string_view kGangNameKey = "pod-group.scheduling.sigs.k8s.io/name";
inline constexpr std::string_view kGangSizeKey = "pod-group.scheduling.sigs.k8s.io/min-available";
inline constexpr std::string_view kPodGroupKey = "scheduling.x-k8s.io/pod-group";

// Annotations on pods.
inline constexpr std::string_view kVolcanoGroupKey = "scheduling.k8s.io/group-name";
inline constexpr std::string_view kVolcanoTaskKey = "volcano.sh/task-spec";

// Marks the Reservations that Berth made to gather room for a gang, and will delete: as a label,
// and as an annotation with the gang's key.
inline constexpr std::string_view kGathersForKey = "berth.dev/gang";

// The gang that a pod has joined. It refers to the pod's labels or annotations.
struct GangName {
  enum class Api { kLabels, kPodGroup, kVolcano };  // Of a pod that uses several, the first counts.

  static std::optional<GangName> Of(const ObjectMeta& pod);

  Api api;
  std::string_view name;
};

// Tells a gang from all others in the cluster. Empty if the pod is in none.
std::string GangKeyOf(const ObjectMeta& pod);

bool AreInOneGang(const ObjectMeta& a, const ObjectMeta& b);

// What the label kGangSizeKey says.
Result<int64_t> GangSizeOf(const StringMap& labels);

// When a gang may start.
struct GangTerms {
  int64_t min_member = 1;
  std::map<std::string, int64_t, std::less<>> min_by_task;  // By kVolcanoTaskKey.
  Resources min_resources;                                  // To be free in the cluster as a whole.
  std::optional<Duration> timeout;  // For its pods that wait on their nodes.
  std::string_view unsupported;     // A field that Berth can't honour.

  bool operator==(const GangTerms&) const = default;
};

// scheduler-plugins'.
struct PodGroup {
  static constexpr Kind kKind{"scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups",
                              /*namespaced=*/true, /*is_optional=*/true};

  struct Status {
    std::string phase;
    int64_t running = 0;
    int64_t succeeded = 0;
    int64_t failed = 0;

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  GangTerms terms;
  Status status;
};

struct VolcanoPodGroup {
  static constexpr Kind kKind{"scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups",
                              /*namespaced=*/true, /*is_optional=*/true};

  ObjectMeta meta;
  GangTerms terms;
};

}  // namespace berth::api
