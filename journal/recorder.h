#pragma once

#include "journal/options.h"
#include "journal/writer.h"
#include "kube/http/task.h"
#include "kube/runtime/metrics.h"

namespace berth::journal {

// Writes the backlog once a second, and shows how that goes. It waits for the disk, so it needs a
// loop other than the main one.
class Recorder {
 public:
  Recorder(kube::Metrics& metrics, Backlog& backlog, const Options& options);

  // Runs until it is cancelled.
  kube::Task<> Run();

  void Flush();

 private:
  void ShowHealth();

  kube::Metrics& metrics_;
  Backlog& backlog_;
  Writer writer_;
};

}  // namespace berth::journal
