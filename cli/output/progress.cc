#include "cli/output/progress.h"

#include <fmt/format.h>

namespace berth::cli {

Progress::~Progress() {
  if (drawn_) console_.err << "\r\x1b[K" << std::flush;
}

void Progress::Show(size_t done, size_t total, Time now) {
  constexpr size_t kCells = 20;
  if (!console_.shows_progress || now < next_ || total == 0) return;
  next_ = now + std::chrono::milliseconds(100);
  drawn_ = true;
  const std::string filled(std::min(done, total) * kCells / total, '#');
  console_.err << fmt::format("\r[{:<{}}] {} of {}", filled, kCells, done, total) << std::flush;
}

}  // namespace berth::cli
