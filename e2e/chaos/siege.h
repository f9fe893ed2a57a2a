#pragma once

#include "e2e/chaos/arena.h"
#include "e2e/chaos/manifests.h"

namespace berth::chaos {

// A stock pod that waits for a node which a Pool fills, while the Pool's claimants come and finish.
// Only the guard keeps it out. The API server calls one replica here, not a Service, so the guard
// may fail open while a replica is being replaced, and at no other time.
class Siege {
 public:
  explicit Siege(Arena& arena) : arena_(arena), kubectl_(arena.home().kubectl().In(kPooled)) {}

  Result<> Begin();

  // Between faults. Fails if the pod has got in without that excuse, or the guard doesn't come
  // back.
  Result<> Check();

  int openings() const { return openings_; }  // How often the pod got in with it.

 private:
  Result<> SendRival();
  Result<> AwaitGuard();
  int Launches() const;

  Arena& arena_;
  lab::Kubectl kubectl_;
  int launches_ = 0;
  int openings_ = 0;
};

}  // namespace berth::chaos
