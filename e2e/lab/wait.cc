#include "e2e/lab/wait.h"

#include <algorithm>
#include <thread>

#include "base/file.h"

namespace berth::lab {

bool WaitUntil(const std::function<bool()>& condition, Duration timeout) {
  using std::chrono::milliseconds;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (milliseconds pause(10); !condition(); pause = std::min(2 * pause, milliseconds(200))) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

Result<> WaitUntilServing(const Process& server, const std::filesystem::path& log,
                          const std::function<Result<>()>& probe) {
  Result<> serving;
  WaitUntil([&] { return (serving = probe()) || !server.Running(); });
  if (serving) return {};

  constexpr size_t kTailBytes = 4000;
  const std::string text = ReadFile(log).value_or("");
  return Fail("{} {}: {}\nIts log ends:\n{}", log.stem().string(),
              server.Running() ? "is not ready" : "exited", serving.error().message,
              text.substr(text.size() - std::min(text.size(), kTailBytes)));
}

}  // namespace berth::lab
