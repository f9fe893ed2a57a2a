#pragma once

#include <filesystem>
#include <optional>

#include "journal/backlog.h"
#include "journal/store.h"

namespace berth::journal {

// Moves the backlog into the file. It opens that only when there is something to write. After a
// failure it warns, drops what comes, and tries again later.
class Writer {
 public:
  static constexpr Duration kRetryInterval = std::chrono::seconds(15);

  struct Health {
    bool failing = false;
    int64_t written = 0;  // Records, ever.
    int64_t bytes = 0;
  };

  Writer(Backlog& backlog, std::filesystem::path path, Retention retention)
      : backlog_(backlog), path_(std::move(path)), retention_(retention) {}

  void Flush();

  const Health& health() const { return health_; }

 private:
  void GiveUp(const Error& error, Time now);

  Backlog& backlog_;
  std::filesystem::path path_;
  Retention retention_;
  std::optional<Store> store_;
  Time retry_at_;
  std::string complaint_;  // The last one logged.
  Health health_;
};

}  // namespace berth::journal
