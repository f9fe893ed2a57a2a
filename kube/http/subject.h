#pragma once

#include <string>
#include <vector>

namespace berth::kube {

// Whom a certificate names. To Kubernetes, these are a user and its groups.
struct Subject {
  std::string common_name;
  std::vector<std::string> organizations;
};

}  // namespace berth::kube
