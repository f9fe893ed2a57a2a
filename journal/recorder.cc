#include "journal/recorder.h"

#include "kube/http/loop.h"

namespace berth::journal {

Recorder::Recorder(kube::Metrics& metrics, Backlog& backlog, const Options& options)
    : metrics_(metrics), backlog_(backlog), writer_(backlog, options.file, options.retention) {
  ShowHealth();
}

kube::Task<> Recorder::Run() {
  while (true) {
    co_await kube::Sleep(std::chrono::seconds(1));
    Flush();
  }
}

void Recorder::Flush() {
  writer_.Flush();
  ShowHealth();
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
