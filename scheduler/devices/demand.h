#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/resource_claim.h"
#include "base/result.h"
#include "scheduler/devices/inventory.h"

namespace berth::scheduler::devices {

// What a pod's claims ask for, in flat lists and with every name looked up. It is for any node.
struct Demand {
  // One alternative of a request.
  struct Option {
    const api::DeviceRequest::Alternative* asked;
    size_t claim;
    Matcher matcher;
    std::vector<size_t> constraints;  // Those that bind it.
  };

  struct Request {
    size_t claim;
    size_t first_option;
    size_t end_option;
  };

  static Result<Demand> Of(const Inventory& inventory,
                           std::span<const api::ResourceClaim* const> claims);

  // Says which claim and request an error is of.
  Error ErrorOf(size_t claim, const std::string& request, const std::string& cause) const;

  std::vector<const api::ResourceClaim*> claims;
  std::vector<Request> requests;  // In the order of their claims.
  std::vector<Option> options;
  std::vector<const api::PropertyName*> constraints;
  std::vector<const Inventory::SharedGroup*> shared;  // Without those that can make no difference.
};

// Whether a constraint's or a config's list of requests takes in the alternative of that name.
bool Covers(const std::vector<std::string>& requests, std::string_view alternative);

}  // namespace berth::scheduler::devices
