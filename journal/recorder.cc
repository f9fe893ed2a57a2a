#include "journal/recorder.h"

#include <condition_variable>
#include <mutex>

namespace berth::journal {

Recorder::Recorder(kube::Manager& manager, Backlog& backlog, std::filesystem::path path,
                   Retention retention)
    : metrics_(manager.metrics()), backlog_(backlog), writer_(backlog, std::move(path), retention) {
  manager.AddService(*this);
  manager.WhileLeading(Lead());
}

Result<> Recorder::Start() {
  ShowHealth();
  thread_ = std::jthread([this](const std::stop_token& stop) { KeepWriting(stop); });
  return {};
}

kube::Task<> Recorder::Lead() {
  backlog_.Begin();
  co_return;
}

void Recorder::KeepWriting(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  for (bool last = false; !last;) {
    last =
        alarm.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); });
    writer_.Flush();
    ShowHealth();
  }
}

void Recorder::ShowHealth() {
  const auto count = [this](const char* result, int64_t total) {
    prometheus::Counter& counter =
        metrics_.Counter("berth_journal_records_total", "Records for the journal, by their fate.",
                         {{"result", result}});
    counter.Increment(static_cast<double>(total) - counter.Value());
  };
  const Writer::Health& health = writer_.health();
  count("written", health.written);
  count("dropped", backlog_.dropped());
  metrics_.Gauge("berth_journal_failing", "1 while the journal cannot be written.")
      .Set(health.failing ? 1 : 0);
  metrics_.Gauge("berth_journal_bytes", "What the journal's records take.")
      .Set(static_cast<double>(health.bytes));
}

}  // namespace berth::journal
