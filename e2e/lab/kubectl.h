#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.h"
#include "e2e/lab/process.h"

namespace berth::lab {

// Runs the real kubectl against one cluster. A failure carries what kubectl printed.
class Kubectl {
 public:
  // kubectl's discovery cache goes in the folder `cache`.
  Kubectl(const std::filesystem::path& kubeconfig, const std::filesystem::path& cache);

  // The same, with `ns` as the default namespace.
  Kubectl In(std::string_view ns) const;

  // `kubectl({"get", "pods"})` returns the standard output.
  Result<std::string> operator()(const Arguments& arguments, std::string_view input = {}) const;

  Result<std::string> Apply(std::string_view yaml) const;

  // `Get("pod/web", "{.spec.nodeName}")`
  Result<std::string> Get(std::string_view object, std::string_view json_path) const;

 private:
  Arguments flags_;
};

}  // namespace berth::lab
