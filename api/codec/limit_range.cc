#include "api/codec/limit_range.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/pod_requests.h"

namespace berth::codec {
namespace {

void FillInUnstated(nlohmann::json& list, const nlohmann::json& defaults) {
  for (const auto& [name, quantity] : defaults.items()) {
    if (list[name].is_null()) list[name] = quantity;
  }
}

void ForEachResourcesIn(nlohmann::json& pod_spec, const auto& visit) {
  for (const char* list : {"initContainers", "containers"}) {
    for (nlohmann::json& container : pod_spec[list]) visit(container["resources"]);
  }
}

// `field` is "requests" or "limits". A LimitRange does not count a pod's overhead.
api::ResourceList WholePods(Value spec, std::string_view field) {
  using Role = api::PodRequests::Container::Role;
  api::PodRequests parts{.pod_level = spec["resources"][field].ResourceList()};
  for (const Value init : spec["initContainers"].Items()) {
    parts.containers.push_back(
        {init["restartPolicy"].View() == "Always" ? Role::kSidecar : Role::kInit,
         init["resources"][field].ResourceList()});
  }
  for (const Value app : spec["containers"].Items()) {
    parts.containers.push_back({Role::kApp, app["resources"][field].ResourceList()});
  }
  return parts.Total().ToList();
}

// The rule that is broken, if any is.
std::optional<std::string> BreachOf(const LimitRange::Bounds& bounds,
                                    const api::ResourceList& requests,
                                    const api::ResourceList& limits) {
  for (const auto& [name, least] : bounds.min) {
    const api::Quantity* request = api::Find(requests, name);
    const api::Quantity* limit = api::Find(limits, name);
    if (request == nullptr || *request < least || (limit != nullptr && *limit < least)) {
      return fmt::format("a {} request of at least {}", name, least.ToString());
    }
  }
  for (const auto& [name, most] : bounds.max) {
    const api::Quantity* request = api::Find(requests, name);
    const api::Quantity* limit = api::Find(limits, name);
    if (limit == nullptr || *limit > most || (request != nullptr && *request > most)) {
      return fmt::format("a {} limit of at most {}", name, most.ToString());
    }
  }
  for (const auto& [name, ratio] : bounds.max_ratio) {
    const auto millis_in = [&key = name](const api::ResourceList& list) {
      return list.contains(key) ? __int128_t{list.at(key).Millis()} : 0;
    };
    if (millis_in(limits) == 0 || millis_in(limits) * 1000 > millis_in(requests) * ratio.Millis()) {
      return fmt::format("a {} limit of at most {:g} times its request", name, ratio.Approximate());
    }
  }
  return std::nullopt;
}

}  // namespace

void DefaultRequestsToLimits(nlohmann::json& pod_spec) {
  nlohmann::json of_the_pod = pod_spec["resources"]["limits"];
  ForEachResourcesIn(pod_spec, [&](nlohmann::json& resources) {
    FillInUnstated(resources["requests"], resources["limits"]);
    // Where a container asks, the containers' sum is the pod's request.
    for (const auto& stated : resources["requests"].items()) {
      if (of_the_pod.is_object()) of_the_pod.erase(stated.key());
    }
  });
  FillInUnstated(pod_spec["resources"]["requests"], of_the_pod);
}

std::vector<Value> ContainersOf(Value pod_spec) {
  std::vector<Value> all = pod_spec["initContainers"].Items();
  std::ranges::copy(pod_spec["containers"].Items(), std::back_inserter(all));
  return all;
}

void LimitRange::GiveDefaultsTo(nlohmann::json& pod_spec) const {
  ForEachResourcesIn(pod_spec, [&](nlohmann::json& resources) {
    FillInUnstated(resources["requests"], Encode(default_requests));
    FillInUnstated(resources["limits"], Encode(default_limits));
  });
}

Result<> LimitRange::CheckPod(Value pod_spec) const {
  for (const Value it : ContainersOf(pod_spec)) {
    const auto breach = BreachOf(container, it["resources"]["requests"].ResourceList(),
                                 it["resources"]["limits"].ResourceList());
    if (!breach) continue;
    return Fail("LimitRange {} wants container {} to have {}", meta.name, it["name"].View(),
                *breach);
  }
  const auto breach = BreachOf(pod, WholePods(pod_spec, "requests"), WholePods(pod_spec, "limits"));
  if (breach) return Fail("LimitRange {} wants a pod to have {}", meta.name, *breach);
  return {};
}

Result<> LimitRange::CheckClaim(int64_t bytes) const {
  const api::Quantity* least = api::Find(claim.min, "storage");
  const api::Quantity* most = api::Find(claim.max, "storage");
  if (least != nullptr && bytes < least->Units()) {
    return Fail("LimitRange {} wants a claim of at least {}", meta.name, least->ToString());
  }
  if (most != nullptr && bytes > most->Units()) {
    return Fail("LimitRange {} wants a claim of at most {}", meta.name, most->ToString());
  }
  return {};
}

template <>
LimitRange Decode(Value object) {
  LimitRange range{DecodeMeta(object["metadata"])};
  for (const Value item : object["spec"]["limits"].Items()) {
    const LimitRange::Bounds bounds{item["min"].ResourceList(), item["max"].ResourceList(),
                                    item["maxLimitRequestRatio"].ResourceList()};
    const std::string_view type = item["type"].Required().View();
    if (type == "Pod") range.pod = bounds;
    if (type == "PersistentVolumeClaim") range.claim = bounds;
    // Only a type with a prefix is somebody else's to define.
    if (type.find('/') == std::string_view::npos) {
      item["type"].IndexIn({"Container", "Pod", "PersistentVolumeClaim"});
    }
    if (type != "Container") continue;
    range.container = bounds;
    range.default_limits = item["default"].ResourceList();
    range.default_limits.insert(bounds.max.begin(), bounds.max.end());
    range.default_requests = item["defaultRequest"].ResourceList();
    range.default_requests.insert(range.default_limits.begin(), range.default_limits.end());
    range.default_requests.insert(bounds.min.begin(), bounds.min.end());
  }
  return range;
}

}  // namespace berth::codec
