#pragma once

#include <vector>

#include "api/image.h"
#include "api/meta.h"
#include "api/node_features.h"
#include "api/placement.h"
#include "api/resources.h"

namespace berth::api {

// What scheduling needs of a Node. Conditions are left out: they reach us as taints.
struct Node {
  static constexpr Kind kKind{"v1", "Node", "nodes", false};

  ObjectMeta meta;
  bool unschedulable = false;
  std::vector<Taint> taints;
  Resources allocatable;
  std::vector<NodeImage> images;  // Sorted.
  NodeFeatures features;
};

}  // namespace berth::api
