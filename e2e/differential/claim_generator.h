#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/resource_claim.h"
#include "e2e/differential/dice.h"
#include "e2e/differential/generator.h"

namespace berth::differential {

// Makes a cluster of GPUs on nodes and of NICs that a zone shares, and claims for them. It judges
// an allocation by its own record of those devices, with none of Berth's selectors or search.
class ClaimGenerator {
 public:
  explicit ClaimGenerator(uint32_t seed);

  const World& world() const { return world_; }

  // Some new claims, and last a pod that has those and perhaps an earlier one.
  std::vector<Object> NextPod();

  // Empty if there is none. The allocation's devices are added to `busy`.
  std::string FindFault(const api::ResourceClaim& claim, const api::DeviceAllocation& allocation,
                        const std::string& node, std::set<std::string>& busy) const;

  struct Device {
    std::string device_class;
    std::set<std::string> nodes;
    std::string model;
    int numa = 0;
    int gibibytes = 0;
  };

 private:
  void AddPool(const std::string& device_class, const std::string& pool, const std::string& where,
               const std::set<std::string>& nodes);
  std::string Alternative(bool may_be_admin, bool may_be_all);
  std::string Request(int number, bool is_constrained);
  std::set<std::string> Matching(const api::DeviceRequest::Alternative& wanted,
                                 const std::string& node) const;

  Dice dice_;
  World world_;
  std::map<std::string, Device> devices_;  // By name, which is unique.
  int claims_ = 0;
};

}  // namespace berth::differential
