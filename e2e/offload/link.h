#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "kube/http/loop_thread.h"

namespace berth::kube {
class Connection;
class Listener;
}  // namespace berth::kube

namespace berth::e2e {

// A relay from one loopback port to another, which a test can cut while both ends live on.
class Link {
 public:
  explicit Link(uint16_t target_port);  // It starts whole.
  ~Link();

  std::string url() const;
  void Cut();
  void Slow(Duration lag) { lag_ = lag; }  // In each direction.
  void Mend();

  // As a NAT that restarts: the open connections go silent, and each is closed only when its client
  // next sends. So requests recover at once, and watches notice nothing.
  void Forget() { ++era_; }

 private:
  enum class Direction { kToServer, kToClient };

  kube::Task<> Run();
  kube::Task<> Accept(kube::TaskGroup* relays);
  kube::Task<> Relay(std::unique_ptr<kube::Connection> client);
  kube::Task<> Pump(Direction direction, kube::Connection* from, kube::Connection* to,
                    kube::TaskGroup* both);

  uint16_t port_;
  uint16_t target_port_;
  std::atomic<Duration> lag_;
  std::atomic<int> era_ = 0;
  kube::Loop loop_;
  std::unique_ptr<kube::Listener> listener_;
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::e2e
