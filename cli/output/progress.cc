#include "cli/output/progress.h"

#include <utility>

#include <fmt/format.h>

namespace berth::cli {

void Progress::Clear() {
  if (std::exchange(drawn_, false)) console_.err << "\r\x1b[K" << std::flush;
}

void Progress::Show(std::string_view what, size_t done, size_t total, Time now) {
  constexpr size_t kCells = 20;
  if (!console_.shows_progress || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  drawn_ = true;
  done = total == 0 ? done : std::min(done, total);
  const std::string count =
      total == 0 ? std::to_string(done)
                 : fmt::format("[{:<{}}] {} of {}", std::string(done * kCells / total, '#'), kCells,
                               done, total);
  console_.err << fmt::format("\r{} {}\x1b[K", count, what) << std::flush;
}

}  // namespace berth::cli
