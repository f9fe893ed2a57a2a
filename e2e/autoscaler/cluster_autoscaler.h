#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "e2e/lab/control_plane.h"
#include "e2e/nodes/node_manifest.h"

namespace berth::e2e {

// Nodes that are alike. It starts with none.
struct NodeGroup {
  std::string name;
  lab::NodeOptions node;
  std::string taint;  // A key, with the effect NoSchedule.
};

// The program that $AUTOSCALER names, with its provider for kwok, which only creates and deletes
// Node objects. They are simulated nodes.
class ClusterAutoscaler {
 public:
  // Its ConfigMaps go in `ns`.
  static Result<std::unique_ptr<ClusterAutoscaler>> Start(const lab::ControlPlane& cluster,
                                                          const std::string& ns,
                                                          const std::vector<NodeGroup>& groups);

  // The group of every node that it has ever made, sorted.
  std::vector<std::string> Bought() const;

  // Returns whether it came to look at the cluster this many more times.
  bool WaitForScans(int count) const;

  std::string Log() const;

 private:
  std::filesystem::path log_;
  std::filesystem::path nodes_seen_;
  std::unique_ptr<lab::Process> watch_;
  std::unique_ptr<lab::Process> process_;
};

}  // namespace berth::e2e
