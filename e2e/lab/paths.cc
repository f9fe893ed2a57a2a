#include "e2e/lab/paths.h"

#include <cstdlib>

#include "base/text.h"
#include "e2e/lab/process.h"

namespace berth::lab {

std::filesystem::path SourcePath(std::string_view relative) {
  return std::filesystem::path(BERTH_SOURCE_DIR) / relative;
}

std::filesystem::path BerthBinary() {
  if (const char* chosen = std::getenv("BERTH_BINARY")) return chosen;
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("berth");
}

const Result<std::filesystem::path>& KubernetesAssets() {
  static const Result<std::filesystem::path> folder =
      OutputOf({SourcePath("e2e/lab/assets.sh")}, {}, std::chrono::minutes(30))
          .map([](const std::string& line) { return std::filesystem::path(Trim(line)); });
  return folder;
}

Result<std::string> FindTool(const std::string& program) {
  const Result<Output> found =
      RunCommand({SourcePath("hack/find-tool.sh"), program}, {}, std::chrono::minutes(10));
  if (!found) return Fail(found.error());
  if (found->exit_code != 0) return Fail(Error{found->err, found->exit_code});
  return std::string(Trim(found->out));
}

}  // namespace berth::lab
