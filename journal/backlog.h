#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "journal/batch.h"
#include "journal/sink.h"

namespace berth::journal {

// The sink: what waits in memory to be written. When it is full it drops records and ends the
// period. It always knows the present levels, so that the next period starts from the truth.
// Safe for any thread.
class Backlog final : public Sink {
 public:
  explicit Backlog(std::function<Time()> clock = Now, int64_t capacity = 20'000)
      : clock_(std::move(clock)), capacity_(capacity) {}

  void Record(Entry entry) override;
  void RecordUnlessRepeated(Entry entry) override;
  void Meter(const std::string& source, Levels levels) override;

  // Starts the first period. Until then it only follows the levels.
  void Begin();

  // All since the last call, or nothing before Begin.
  std::optional<Batch> Take();

  // The batch last taken could not be written. What has come since goes with it.
  void Lose(const Batch& batch);

  int64_t dropped() const;  // Ever.

 private:
  Time Tick();
  bool MakeRoom();
  void Open(std::string_view gap_cause, int64_t dropped);

  std::function<Time()> clock_;
  int64_t capacity_;

  mutable std::mutex mutex_;
  Time latest_;
  std::map<std::string, std::shared_ptr<const Levels>> levels_;
  std::optional<Batch> batch_;
  int64_t overflow_ = 0;  // What batch_ had no room for.
  int64_t dropped_ = 0;
  std::unordered_set<size_t> recent_gists_;
  Time forget_gists_at_;
};

}  // namespace berth::journal
