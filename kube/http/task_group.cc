#include "kube/http/task_group.h"

#include <exception>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>

namespace berth::kube {

namespace asio = boost::asio;

namespace {

// Awaits `task`, and says whether it ran to its end. If it was cancelled instead, the caller goes
// on, shielded from that cancellation.
Task<bool> RunsToItsEnd(Task<> task) {
  try {
    co_await std::move(task);
    co_await UnwindIfCancelled();
    co_return true;
  } catch (const boost::system::system_error& error) {
    if (error.code() != asio::error::operation_aborted) throw;
  }
  co_await asio::this_coro::throw_if_cancelled(false);
  co_return false;
}

Task<> WaitUntilEmpty(const TaskGroup* group, Signal* emptied, std::optional<Duration> patience) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  while (group->size() != 0) {
    if (!patience) {
      co_await emptied->Wait();
      continue;
    }
    const Duration left = *patience - std::chrono::floor<Duration>(Clock::now() - start);
    const bool in_time = co_await emptied->WaitFor(left);
    if (!in_time) break;
  }
}

Task<bool> JoinOrCancel(TaskGroup* group, Signal* emptied, std::optional<Duration> patience) {
  const bool waited = co_await RunsToItsEnd(WaitUntilEmpty(group, emptied, patience));
  if (waited && group->size() == 0) co_return true;

  group->Cancel();
  co_await asio::this_coro::throw_if_cancelled(false);
  co_await WaitUntilEmpty(group, emptied, std::nullopt);
  co_await asio::this_coro::throw_if_cancelled(true);
  co_await UnwindIfCancelled();
  co_return false;
}

}  // namespace

struct TaskGroup::Member {
  explicit Member(Task<> unstarted) : task(std::move(unstarted)) {}

  Task<> task;
  asio::cancellation_signal cancellation;
};

TaskGroup::TaskGroup(Loop& loop) : loop_(loop) {}

TaskGroup::~TaskGroup() {
  if (members_.empty()) return;
  Cancel();
  loop_.RunUntil([this] { return members_.empty(); });
}

void TaskGroup::Spawn(Task<> task) {
  const auto member = members_.emplace(members_.end(), std::move(task));
  const auto finish = [this, member](const std::exception_ptr& escaped, bool /*ran_to_its_end*/) {
    if (escaped) std::rethrow_exception(escaped);
    members_.erase(member);
    if (!members_.empty()) return;
    cancelling_ = false;
    emptied_.Notify();
  };
  // co_spawn is called on the loop, where it starts the task at once. Asio 1.81 loses the
  // completion of a task that is cancelled between the two.
  loop_.Post([this, member, finish] {
    if (cancelling_) return finish(nullptr, false);
    asio::co_spawn(loop_.executor(), RunsToItsEnd(std::move(member->task)),
                   asio::bind_cancellation_slot(member->cancellation.slot(), finish));
  });
}

void TaskGroup::Cancel() {
  cancelling_ = !members_.empty();
  for (Member& member : members_) member.cancellation.emit(asio::cancellation_type::terminal);
}

Task<> TaskGroup::Join() { co_await JoinOrCancel(this, &emptied_, std::nullopt); }

Task<bool> TaskGroup::JoinWithin(Duration patience) {
  return JoinOrCancel(this, &emptied_, patience);
}

size_t TaskGroup::size() const { return members_.size(); }

}  // namespace berth::kube
