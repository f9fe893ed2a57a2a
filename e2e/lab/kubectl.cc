#include "e2e/lab/kubectl.h"

#include <cctype>

#include "base/text.h"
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
  // The kubectl of 1.31 takes all that starts with a brace for JSON.
  const std::string_view start = Trim(input);
  const bool is_flow_yaml = start.size() > 1 && start[0] == '{' && std::isalpha(start[1]) != 0;
  return OutputOf(command, fmt::format("{}{}", is_flow_yaml ? "---\n" : "", input));
}

Result<std::string> Kubectl::Apply(std::string_view yaml) const {
  return (*this)({"apply", "--filename=-"}, yaml);
}

Result<std::string> Kubectl::Get(std::string_view object, std::string_view json_path) const {
  return (*this)({"get", std::string(object), fmt::format("--output=jsonpath={}", json_path)});
}

}  // namespace berth::lab
