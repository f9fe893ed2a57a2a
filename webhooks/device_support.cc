#include "webhooks/device_support.h"

#include <algorithm>

#include <fmt/core.h>

#include "scheduler/devices/cel/selector.h"

namespace berth::webhooks {
namespace {

bool AllCompile(const std::vector<std::string>& selectors) {
  return std::ranges::all_of(
      selectors, [](const std::string& it) { return cel::Selector::Compile(it).has_value(); });
}

std::optional<std::string> UnsupportedPartOf(const api::ResourceClaimTemplate& claim,
                                             const api::DeviceClasses& classes) {
  if (!claim.spec.unsupported_field.empty())
    return fmt::format("{} of ResourceClaimTemplate {}", claim.spec.unsupported_field,
                       claim.meta.name);
  for (const api::DeviceRequest& request : claim.spec.requests) {
    for (const api::DeviceRequest::Alternative& wanted : request.alternatives) {
      if (!AllCompile(wanted.selectors))
        return "a selector of ResourceClaimTemplate " + claim.meta.name;
      const auto is_unusable = [&](const auto& it) {
        return it->meta.name == wanted.device_class && !AllCompile(it->selectors);
      };
      if (std::ranges::any_of(classes, is_unusable))
        return "a selector of DeviceClass " + wanted.device_class;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhatBerthCannotFollow(const api::Pod& pod,
                                                 const DeviceLookups& devices) {
  if (auto what = api::WhatOnlyTheStockSchedulerFollows(*pod.spec, devices.classes)) return what;
  if (pod.spec->resource_claims.empty()) return std::nullopt;
  for (const api::PodClaim& it : pod.spec->resource_claims) {
    const DeviceLookups::Template made_from =
        devices.find_template(pod.meta.ns + "/" + it.from_template);
    if (auto what = made_from ? UnsupportedPartOf(*made_from, devices.classes) : std::nullopt)
      return what;
  }
  if (const std::string_view field = devices.find_unsupported_field(); !field.empty())
    return fmt::format("{} of some of the cluster's devices", field);
  return std::nullopt;
}

}  // namespace berth::webhooks
