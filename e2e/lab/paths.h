#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.h"

namespace berth::lab {

// A file or folder of the source tree that this program was built from.
std::filesystem::path SourcePath(std::string_view relative);

// $BERTH_BINARY, or else the `berth` beside this program.
std::filesystem::path BerthBinary();

// The folder with etcd, kubectl and the control plane's programs. The first call may install them.
const Result<std::filesystem::path>& KubernetesAssets();

// helm or prometheus, from hack/find-tool.sh, which may install it. The error's code is
// kMaySkip if a test may do without.
Result<std::string> FindTool(const std::string& program);
inline constexpr int kMaySkip = 77;

}  // namespace berth::lab
