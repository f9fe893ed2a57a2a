#pragma once

#include <list>

#include "base/clock.h"
#include "kube/http/loop.h"
#include "kube/http/signal.h"
#include "kube/http/task.h"

namespace berth::kube {

// Owns tasks that run side by side. An exception that escapes from one ends the process.
//
// A task that owns a group spawns all of its work, its own main loop too, and then awaits Join:
//
//   tasks_.Spawn(Decide());  // Which may spawn more.
//   co_await tasks_.Join();
class TaskGroup {
 public:
  explicit TaskGroup(Loop& loop);

  // Outside the loop, cancels the tasks and runs the loop until they have ended, so declare a group
  // after whatever they use. Inside the loop, the group must be empty.
  ~TaskGroup();

  // Starts `task` on a later turn of the loop.
  void Spawn(Task<> task);

  // Cancels the tasks, and any that are spawned before the last of them has ended.
  void Cancel();

  // Waits until the group is empty. If the caller is cancelled, the tasks are, and end before it.
  Task<> Join();

  // The same, but cancels whatever is left after `patience`. Says whether all ended in time.
  Task<bool> JoinWithin(Duration patience);

  size_t size() const;

 private:
  struct Member;

  Loop& loop_;
  std::list<Member> members_;
  bool cancelling_ = false;
  Signal emptied_;
};

}  // namespace berth::kube
