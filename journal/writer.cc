#include "journal/writer.h"

#include <utility>

#include <spdlog/spdlog.h>

namespace berth::journal {

void Writer::Flush() {
  const std::optional<Batch> batch = backlog_.Take();
  if (!batch) return;
  const Time now = batch->until;
  // Only a new period can follow a failure, and losing a batch starts one.
  if (!store_ && (now < retry_at_ || !batch->opening)) return backlog_.Lose(*batch);

  if (!store_) store_.emplace(path_, retention_);
  if (const Result<> written = store_->Write(*batch); !written) {
    backlog_.Lose(*batch);
    return GiveUp(written.error(), now);
  }
  health_.written += batch->records;
  if (const Result<> pruned = store_->Prune(now); !pruned) return GiveUp(pruned.error(), now);

  health_.bytes = store_->UsedBytes();
  if (std::exchange(health_.failing, false)) {
    spdlog::info("the journal {} is being written again", path_.string());
  }
}

void Writer::GiveUp(const Error& error, Time now) {
  if (!health_.failing || complaint_ != error.message) {
    spdlog::warn(
        "cannot write the journal {}: {}. Scheduling goes on, and history has a gap until there "
        "is room or the file is moved away",
        path_.string(), error.message);
  }
  complaint_ = error.message;
  health_.failing = true;
  store_.reset();
  retry_at_ = now + kRetryInterval;
}

}  // namespace berth::journal
