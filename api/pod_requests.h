#pragma once

#include <vector>

#include "api/resources.h"

namespace berth::api {

// What the parts of a pod ask for, and Kubernetes' formula for the whole.
struct PodRequests {
  struct Container {
    enum class Role { kInit, kSidecar, kApp };

    Role role = Role::kApp;
    ResourceList requests;
  };

  std::vector<Container> containers;  // Init containers and sidecars first, in their order.
  ResourceList by_claims;  // What the devices of its resource claims take of the node itself.
  ResourceList pod_level;
  ResourceList overhead;

  Resources Total() const { return TotalWith({}, pod_level); }

  // With 100m of CPU and 200Mi of memory for each container that leaves them unstated. Only
  // scoring uses this, so that pods without requests don't all pile onto one node. As in
  // kube-scheduler 1.34, it overlooks pod-level requests.
  Resources Padded() const;

  // Whether any part asks for the resource, even for 0 of it.
  bool States(std::string_view resource) const;

 private:
  Resources TotalWith(const ResourceList& unstated, const ResourceList& overrides) const;
};

// Raises each of `list`'s quantities to `other`'s.
void RaiseTo(ResourceList& list, const ResourceList& other);

}  // namespace berth::api
