#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kube/http/loop_thread.h"
#include "kube/runtime/leader_elector.h"

namespace berth::kube {

// Campaigns and renews with a thread and a connection of its own, so that neither a busy main loop
// nor a queue of writes can cost us the Lease.
class Election {
 public:
  // They are called on that thread.
  struct Hooks {
    std::function<void()> on_won;
    std::function<void(const Error& cause)> on_lost;
    std::function<void()> on_silence;  // A request has timed out.
  };

  Election(ElectionOptions options, Hooks hooks)
      : options_(std::move(options)), hooks_(std::move(hooks)) {}

  Result<> Start(ClientConfig config);

  // Whether we have led, and another may by now. That holds from the first moment after a pause of
  // the whole process, before on_lost is called.
  bool HasLapsed() const { return elector_ && elector_->HasLapsed(); }

  // Known once it has won.
  bool FollowsAnother() const { return elector_ && elector_->follows_another(); }

  // Stop the leader's work first.
  void Resign();

 private:
  Task<> Campaign();

  ElectionOptions options_;
  Hooks hooks_;
  Loop loop_;
  std::unique_ptr<Client> client_;
  std::optional<LeaderElector> elector_;
  std::optional<LoopThread> thread_;
};

}  // namespace berth::kube
