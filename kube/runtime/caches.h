#pragma once

#include <vector>

#include "kube/http/task_group.h"
#include "kube/runtime/reflector.h"

namespace berth::kube {

// Runs a set of informers, and can vouch that they are up to date.
class Caches {
 public:
  explicit Caches(Loop& loop) : loop_(loop) {}

  void Add(Reflector& cache) { caches_.push_back(&cache); }

  // Runs until it is cancelled.
  Task<> Run();

  // Drops the watches, which may be dead or backing off, and has each cache catch up.
  void Refresh();

  // Waits until every cache has what was stored before Run began, or before the last Refresh.
  Task<> UntilFresh();

 private:
  Task<> Follow(Reflector* cache);
  Task<> CancelOnRefresh(TaskGroup* watches);

  Loop& loop_;
  std::vector<Reflector*> caches_;
  size_t behind_ = 0;
  bool refresh_due_ = true;
  Signal refresh_;
  Signal caught_up_;
};

}  // namespace berth::kube
