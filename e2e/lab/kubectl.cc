#include "e2e/lab/kubectl.h"

#include "e2e/lab/paths.h"

namespace berth::lab {

Kubectl::Kubectl(const std::filesystem::path& kubeconfig, const std::filesystem::path& cache)
    : flags_{"--kubeconfig=" + kubeconfig.string(), "--cache-dir=" + cache.string()} {}

Kubectl Kubectl::In(std::string_view ns) const {
  Kubectl scoped = *this;
  scoped.flags_.push_back(fmt::format("--namespace={}", ns));
  return scoped;
}

Result<std::string> Kubectl::operator()(const Arguments& arguments, std::string_view input) const {
  const auto& assets = KubernetesAssets();
  if (!assets) return Fail(assets.error());
  // It is over in a moment, and collecting garbage would take a quarter of that.
  Arguments command = {"env", "GOGC=off", *assets / "kubectl"};
  command.insert(command.end(), flags_.begin(), flags_.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return OutputOf(command, input);
}

Result<std::string> Kubectl::Apply(std::string_view yaml) const {
  return (*this)({"apply", "--filename=-"}, yaml);
}

Result<std::string> Kubectl::Get(std::string_view object, std::string_view json_path) const {
  return (*this)({"get", std::string(object), fmt::format("--output=jsonpath={}", json_path)});
}

}  // namespace berth::lab
