#pragma once

#include <thread>

#include "kube/http/loop.h"
#include "kube/http/task_group.h"

namespace berth::kube {

// Runs `task` on `loop` in a new thread, until this object goes, which cancels and awaits it.
// Meanwhile other threads reach what lives on that loop only through Loop::Post.
class LoopThread {
 public:
  LoopThread(Loop& loop, Task<> task) : loop_(loop), tasks_(loop) {
    tasks_.Spawn(std::move(task));
    thread_ = std::thread([this] { loop_.Run(RunUntilStopped()); });
  }

  ~LoopThread() {
    loop_.Post([this] { stop_.Notify(); });
    thread_.join();
  }

 private:
  Task<> RunUntilStopped() {
    co_await stop_.Wait();
    tasks_.Cancel();
    co_await tasks_.Join();
  }

  Loop& loop_;
  Signal stop_;
  TaskGroup tasks_;
  std::thread thread_;
};

}  // namespace berth::kube
