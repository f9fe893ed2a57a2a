#pragma once

#include <memory>
#include <optional>

#include "journal/backlog.h"
#include "journal/options.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/manager.h"

namespace berth::journal {

class Follower;
class Server;
class Writer;

// The journal of a running Berth, with those of its parts that `options` call for. One thread makes
// all changes to the file.
class Journal final : public kube::Service {
 public:
  // Registers with `manager`, and must outlive its Run. Construct it before the parts that feed
  // its sink, so that it begins before they do.
  Journal(kube::Manager& manager, Options options);
  ~Journal() override;

  Sink& sink() { return backlog_; }

  Result<> Start() override;
  void Stop() override;
  Result<> Ready() const override;

 private:
  Result<> Serve();
  kube::Task<> KeepFile();
  kube::Task<> KeepFlushing();
  kube::Task<> Lead();
  void ShowHealth();

  kube::Manager& manager_;
  Options options_;
  Backlog backlog_;
  bool has_led_ = false;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Follower> follower_;
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::journal
