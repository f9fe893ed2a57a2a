#pragma once

#include <thread>

#include "journal/writer.h"
#include "kube/runtime/manager.h"

namespace berth::journal {

// Writes the backlog once a second, on a thread of its own, from when this replica leads.
class Recorder final : public kube::Service {
 public:
  // Registers with `manager`, and must outlive its Run. Construct it before the parts that feed
  // the backlog, so that it begins before they do.
  Recorder(kube::Manager& manager, Backlog& backlog, std::filesystem::path path,
           Retention retention);

  Result<> Start() override;
  void Stop() override { thread_ = {}; }
  Result<> Ready() const override { return {}; }  // Berth works without its journal.

 private:
  kube::Task<> Lead();
  void KeepWriting(const std::stop_token& stop);
  void ShowHealth();

  kube::Metrics& metrics_;
  Backlog& backlog_;
  Writer writer_;
  std::jthread thread_;
};

}  // namespace berth::journal
