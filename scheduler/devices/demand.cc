#include "scheduler/devices/demand.h"

#include <algorithm>

namespace berth::scheduler::devices {
namespace {

Result<> AddClaim(const Inventory& inventory, size_t index, Demand& demand) {
  const api::ResourceClaim& claim = *demand.claims[index];
  if (!claim.spec.unsupported_field.empty()) {
    return Fail("claim {} uses {}, which Berth doesn't support", claim.meta.Key(),
                claim.spec.unsupported_field);
  }
  const size_t first_constraint = demand.constraints.size();
  for (const api::DeviceConstraint& it : claim.spec.constraints)
    demand.constraints.push_back(&it.match_attribute);

  int64_t fewest_in_claim = 0;
  for (const api::DeviceRequest& request : claim.spec.requests) {
    const size_t first_option = demand.options.size();
    int64_t fewest = api::kMaxDevicesPerClaim + 1;
    for (const api::DeviceRequest::Alternative& asked : request.alternatives) {
      Result<Matcher> matcher = inventory.MatcherFor(asked.device_class, asked.selectors);
      if (!matcher) return Fail(demand.ErrorOf(index, asked.name, matcher.error().message));
      Demand::Option option{&asked, index, std::move(*matcher)};
      for (size_t i = 0; i < claim.spec.constraints.size(); ++i) {
        if (Covers(claim.spec.constraints[i].requests, asked.name))
          option.constraints.push_back(first_constraint + i);
      }
      demand.options.push_back(std::move(option));
      fewest = std::min(fewest, asked.all ? 1 : asked.count);
    }
    demand.requests.push_back({index, first_option, demand.options.size()});
    fewest_in_claim += fewest;
  }
  if (fewest_in_claim <= api::kMaxDevicesPerClaim) return {};
  return Fail("claim {} asks for more than the {} devices that a claim can hold", claim.meta.Key(),
              api::kMaxDevicesPerClaim);
}

bool Concerns(const Inventory::Group& group, const Demand::Option& option) {
  return (option.asked->all && group.has_incomplete_pool) ||
         std::ranges::any_of(group.devices, [&](DeviceNumber number) {
           return option.matcher.Judge(number) != Verdict::kNoMatch;
         });
}

}  // namespace

Result<Demand> Demand::Of(const Inventory& inventory,
                          std::span<const api::ResourceClaim* const> claims) {
  Demand demand{.claims = {claims.begin(), claims.end()}};
  for (size_t i = 0; i < claims.size(); ++i) {
    if (const Result<> added = AddClaim(inventory, i, demand); !added) return Fail(added.error());
  }
  for (const auto& named : inventory.shared()) {
    if (std::ranges::any_of(demand.options,
                            [&](const Option& it) { return Concerns(named.second, it); }))
      demand.shared.push_back(&named.second);
  }
  return demand;
}

Error Demand::ErrorOf(size_t claim, const std::string& request, const std::string& cause) const {
  return {fmt::format("claim {}, request {}: {}", claims[claim]->meta.Key(), request, cause)};
}

bool Covers(const std::vector<std::string>& requests, std::string_view alternative) {
  const std::string_view request = alternative.substr(0, alternative.find('/'));
  return requests.empty() || std::ranges::any_of(requests, [&](const std::string& name) {
           return name == alternative || name == request;
         });
}

}  // namespace berth::scheduler::devices
