#include "journal/backlog.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "journal/workload_filter.h"

namespace berth::journal {
namespace {

constexpr size_t kLongestMessage = 1024;
constexpr Duration kRepeatInterval = std::chrono::hours(1);
constexpr size_t kMostGists = 200'000;

// Counts of nodes come and go while the reason stays the same.
size_t GistOf(const Entry& entry) {
  std::string words = entry.message;
  std::erase_if(words, [](char it) { return it >= '0' && it <= '9'; });
  return std::hash<std::string>()(entry.uid + '/' + entry.event + '/' + words);
}

}  // namespace

void Backlog::Record(Entry entry) {
  if (entry.message.size() > kLongestMessage) {
    entry.message = std::string(Truncate(entry.message, kLongestMessage));
  }
  MoveControllerIntoMessage(entry);
  const std::lock_guard lock(mutex_);
  if (!MakeRoom()) return;
  entry.at = Tick();
  batch_->entries.push_back(std::move(entry));
}

void Backlog::RecordUnlessRepeated(Entry entry) {
  const size_t gist = GistOf(entry);
  {
    const std::lock_guard lock(mutex_);
    if (!batch_) return;
    if (Tick() >= forget_gists_at_ || recent_gists_.size() >= kMostGists) {
      recent_gists_.clear();
      forget_gists_at_ = latest_ + kRepeatInterval;
    }
    if (!recent_gists_.insert(gist).second) return;
  }
  Record(std::move(entry));
}

void Backlog::Meter(const std::string& source, Levels levels) {
  const std::lock_guard lock(mutex_);
  const auto known = levels_.find(source);
  if (known == levels_.end() ? levels.empty() : *known->second == levels) return;
  const auto shared = std::make_shared<const Levels>(std::move(levels));
  if (shared->empty()) {
    levels_.erase(known);
  } else {
    levels_[source] = shared;
  }
  if (MakeRoom()) batch_->readings.push_back({source, shared, Tick()});
}

void Backlog::Begin() {
  const std::lock_guard lock(mutex_);
  Open(kNotLeading, 0);
}

std::optional<Batch> Backlog::Take() {
  const std::lock_guard lock(mutex_);
  if (!batch_) return std::nullopt;
  Batch taken = std::exchange(*batch_, {});
  if (overflow_ > 0) {
    Open(kOverloaded, overflow_);
  } else {
    taken.until = Tick();
  }
  return taken;
}

void Backlog::Lose(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  const auto dropped_before = [](const Batch& it) { return it.opening ? it.opening->dropped : 0; };
  const int64_t lost = batch.records + batch_->records;
  dropped_ += lost;
  Open(kWriteFailed, lost + overflow_ + dropped_before(batch) + dropped_before(*batch_));
}

int64_t Backlog::dropped() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

// Never goes back, even if the clock does.
Time Backlog::Tick() { return latest_ = std::max(latest_, clock_()); }

bool Backlog::MakeRoom() {
  if (!batch_) return false;
  if (batch_->records < capacity_) {
    ++batch_->records;
    return true;
  }
  if (overflow_++ == 0) batch_->until = Tick();
  ++dropped_;
  return false;
}

void Backlog::Open(std::string_view gap_cause, int64_t dropped) {
  const Time now = Tick();
  overflow_ = 0;
  batch_ = Batch{.opening = Opening{now, gap_cause, dropped}};
  for (const auto& [source, levels] : levels_) batch_->readings.push_back({source, levels, now});
}

}  // namespace berth::journal
