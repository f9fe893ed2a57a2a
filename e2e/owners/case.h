#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "e2e/differential/generator.h"

namespace berth::owners {

// Its value is a case's name, on that case's nodes, volumes and stock pods.
inline constexpr std::string_view kCaseLabel = "case";

// A workload named `app`, and a small cluster of its own. No other case's nodes, volumes or
// topology domains are within its reach, so many can share a control plane.
struct Case {
  std::string name;
  std::string ns;                             // The workload's.
  std::vector<std::string> namespaces;        // All of its own.
  std::vector<differential::Object> objects;  // A few are the same in every case.
  std::string kind;                           // As `berth reserve --for` takes it.
  differential::Object workload;
  int replicas = 0;  // Before the Reservation is made.
  int more = 0;      // To reserve, and then to scale by.

  // The merge patch that scales the workload up.
  std::string ScaledBy(int count) const;

  // One object to a line, each after the path that it is posted to.
  std::string Manifest() const;
};

Case GenerateCase(uint32_t seed);

}  // namespace berth::owners
