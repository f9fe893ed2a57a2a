#pragma once

#include <filesystem>
#include <string>

#include "api/string_map.h"
#include "base/result.h"
#include "kube/client/config.h"

namespace berth::kube {

api::StringMap ProcessEnvironment();

struct ConfigSource {
  std::string kubeconfig;  // --kubeconfig
  std::string context;     // --context
  api::StringMap environment = ProcessEnvironment();
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// Uses the first there is of: the given file, the files in $KUBECONFIG, the pod's service account,
// ~/.kube/config. Only for our own configuration, as it may read files and run programs.
Result<ClientConfig> LoadConfig(const ConfigSource& source);

}  // namespace berth::kube
