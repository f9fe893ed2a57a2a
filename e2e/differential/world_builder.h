#pragma once

#include <map>
#include <string>
#include <vector>

#include "e2e/differential/dice.h"
#include "e2e/differential/generator.h"

namespace berth::differential {

// The JSON of an object with these flow-style YAML fields.
std::string JsonOf(const std::string& fields);

// The random nodes and storage that every generated World has. Arguments are flow-style YAML.
class WorldBuilder {
 protected:
  // Adds the namespaces, of which one must be `blue`, the RuntimeClass `boxed`, and the nodes.
  WorldBuilder(uint32_t seed, const std::vector<std::string>& namespaces, int nodes);

  void Add(const std::string& collection, const std::string& metadata, const std::string& fields,
           const std::string& status = "");

  // The classes `local` and `made`, which wait for a pod, with their volumes and limits.
  void AddStorage();
  void AddVolume(const std::string& name, const std::string& labels, const std::string& spec);
  static std::string Confined(const std::string& key, const std::string& value);

  // A pod's `volumes` field, or nothing. It adds the claims.
  std::string Volumes(const std::string& ns, const std::string& pod, int percent);

  Dice dice_;
  World world_;

 private:
  void AddNode(const std::string& name);

  // Adds a claim, or reuses the namespace's last one, and returns its name.
  std::string Claim(const std::string& ns, const std::string& name);

  int nodes_;
  std::map<std::string, std::string> last_claim_;  // By namespace.
};

}  // namespace berth::differential
