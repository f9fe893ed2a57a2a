#include "cli/configuration_file.h"

#include <spdlog/spdlog.h>

#include "base/file.h"
#include "base/text.h"

namespace berth::cli {

constexpr size_t kMaxConfigurationBytes = 16 << 20;

Result<scheduler::Configuration> LoadConfigurationFile(
    const std::string& path, const std::function<void(const std::string&)>& warn) {
  if (path.empty()) return scheduler::Configuration();
  const Result<std::string> text = ReadFile(path, kMaxConfigurationBytes);
  if (!text) return Fail("--config: {}", text.error().message);
  Result<scheduler::Configuration> parsed = scheduler::ParseConfiguration(*text);
  if (!parsed) return Fail("--config {}: {}", Printable(path), parsed.error().message);
  for (const api::FieldError& warning : parsed->warnings) {
    const std::string text = fmt::format("--config {}: {}", Printable(path), warning.ToString());
    warn ? warn(text) : spdlog::warn("{}", text);
  }
  return parsed;
}

}  // namespace berth::cli
