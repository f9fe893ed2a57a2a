#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/model/applier.h"
#include "cli/model/installation.h"
#include "cli/model/snapshot.h"
#include "cli/output/console.h"
#include "scheduler/config/configuration.h"

namespace berth::cli {

// Where a command gets its cluster from.
struct InputOptions {
  std::string kubeconfig;
  std::string context;
  std::string ns;  // Otherwise the context's, or default.
  std::vector<std::string> paths;
  std::string config;
  std::optional<Time> at;
};

// A cluster with the user's files applied to it: the one in the files, if they have nodes, or else
// the live one.
struct SimulationInput {
  // Warnings, and the errors of objects that are left out, go to the console.
  static Result<SimulationInput> Load(const InputOptions& options, const Console& console);

  Snapshot snapshot;
  Installation berth;
  scheduler::Configuration configuration;
  Time now;
  std::string ns;
  std::set<std::string> dumped;     // The UIDs of the stored objects in the files,
  std::set<std::string> applied;    // and of what their manifests made or kept.
  std::vector<RefusedPod> refused;  // They are not in the snapshot.
  std::set<std::string> unjudged;   // See Applier.
  std::vector<Surge> surges;
  size_t invalid_objects = 0;
};

}  // namespace berth::cli
