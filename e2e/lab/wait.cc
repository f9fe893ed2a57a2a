#include "e2e/lab/wait.h"

#include <algorithm>
#include <thread>

#include "base/file.h"

namespace berth::lab {

bool WaitUntil(const std::function<bool()>& condition, Duration timeout) {
  using std::chrono::milliseconds;
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + timeout;
  for (milliseconds pause(10);; pause = std::min(2 * pause, milliseconds(300))) {
    const auto asked = Clock::now();
    if (condition()) return true;
    if (Clock::now() >= deadline) return false;
    // On a busy machine, kubectl must leave the CPUs to what it is waiting for.
    std::this_thread::sleep_for(
        std::clamp<Clock::duration>(Clock::now() - asked, pause, milliseconds(1000)));
  }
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
