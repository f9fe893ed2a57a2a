#include "kube/http/signal.h"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "kube/http/loop.h"

namespace berth::kube {

namespace asio = boost::asio;

// Far enough to mean never, and near enough to count in nanoseconds.
constexpr Duration kLongestWait = std::chrono::years(100);

class Signal::Waiter {
 public:
  Waiter(Signal& signal, const asio::any_io_executor& executor, Duration patience)
      : signal_(signal), timer_(executor, std::clamp(patience, Duration::zero(), kLongestWait)) {
    signal_.waiters_.push_back(this);
  }
  ~Waiter() {
    if (!woken_) std::erase(signal_.waiters_, this);
  }

  Task<bool> Wait() {
    boost::system::error_code interrupted;
    co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, interrupted));
    co_await UnwindIfCancelled();
    co_return woken_;
  }

  void Wake() {
    woken_ = true;
    timer_.cancel();
  }

 private:
  Signal& signal_;
  asio::steady_timer timer_;
  bool woken_ = false;
};

void Signal::Notify() {
  pending_ = waiters_.empty();
  for (Waiter* waiter : waiters_) waiter->Wake();
  waiters_.clear();
}

Task<bool> Signal::Wait() { return WaitFor(kLongestWait); }

Task<bool> Signal::WaitFor(Duration patience) {
  if (std::exchange(pending_, false)) co_return true;
  Waiter waiter(*this, co_await asio::this_coro::executor, patience);
  co_return co_await waiter.Wait();
}

Task<bool> Signal::WaitUntil(std::optional<Time> deadline) {
  return deadline ? WaitFor(*deadline - Now()) : Wait();
}

}  // namespace berth::kube
