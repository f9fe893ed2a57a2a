#include "kube/http/loop.h"

#include <fcntl.h>

#include <csignal>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "base/check.h"
#include "kube/http/task_group.h"

namespace berth::kube {

namespace asio = boost::asio;

struct Loop::Context {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{io.get_executor()};
};

Loop::Loop() : context_(std::make_unique<Context>()) {}
Loop::~Loop() = default;

void Loop::Run(Task<> task) {
  TaskGroup group(*this);
  group.Spawn(std::move(task));
  RunUntil([&group] { return group.size() == 0; });
}

void Loop::Post(std::function<void()> work) { asio::post(context_->io, std::move(work)); }

asio::any_io_executor Loop::executor() { return context_->io.get_executor(); }

void Loop::RunUntil(const std::function<bool()>& done) {
  Check(!context_->io.get_executor().running_in_this_thread(),
        "a task awaits other tasks: it neither runs the loop nor destroys a busy TaskGroup");
  while (!done()) context_->io.run_one();
}

Task<> Sleep(Duration duration) {
  Signal never;
  co_await never.WaitFor(duration);
}

Task<> Yield() {
  co_await asio::post(asio::use_awaitable);
  co_await UnwindIfCancelled();
}

// Asio checks for cancellation whenever a coroutine is awaited, even an empty one.
Task<> UnwindIfCancelled() { co_return; }

Task<bool> WaitReadable(int descriptor, Duration patience) {
  const auto executor = co_await asio::this_coro::executor;
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) co_return false;
  const auto watched = std::make_shared<asio::posix::stream_descriptor>(executor, copy);
  asio::steady_timer timer(executor, patience);
  timer.async_wait([watched](boost::system::error_code stopped) {
    if (!stopped) watched->cancel();
  });
  boost::system::error_code error;
  co_await watched->async_wait(asio::posix::stream_descriptor::wait_read,
                               asio::redirect_error(asio::use_awaitable, error));
  co_await UnwindIfCancelled();
  co_return !error;
}

Task<> WaitForTermination() {
  asio::signal_set signals(co_await asio::this_coro::executor, SIGTERM, SIGINT);
  co_await signals.async_wait(asio::use_awaitable);
}

}  // namespace berth::kube
