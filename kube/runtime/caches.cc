#include "kube/runtime/caches.h"

namespace berth::kube {

Task<> Caches::Run() {
  while (true) {
    refresh_due_ = false;
    behind_ = caches_.size();
    caught_up_.Notify();  // There may be no caches.
    TaskGroup watches(loop_);
    for (Reflector* cache : caches_) watches.Spawn(Follow(cache));
    watches.Spawn(CancelOnRefresh(&watches));
    co_await watches.Join();
  }
}

void Caches::Refresh() {
  refresh_due_ = true;
  refresh_.Notify();
}

Task<> Caches::UntilFresh() {
  while (refresh_due_ || behind_ > 0) co_await caught_up_.Wait();
}

Task<> Caches::Follow(Reflector* cache) {
  co_await cache->CatchUp();
  --behind_;
  caught_up_.Notify();
  co_await cache->Run();
}

Task<> Caches::CancelOnRefresh(TaskGroup* watches) {
  while (!refresh_due_) co_await refresh_.Wait();
  watches->Cancel();
}

}  // namespace berth::kube
