#pragma once

#include <utility>

#include <boost/asio/awaitable.hpp>

namespace berth::kube {

// A coroutine that starts when it is awaited or spawned, and runs on one Loop.
//
// Cancelling a task unwinds it from the point where it waits, by an exception that its TaskGroup
// catches. So clean up in destructors, never `catch (...)`, and let a loop simply run for ever.
//
// Take parameters by value or pointer. Give aggregates and lambdas a name before passing them in
// a co_await expression, where g++ 12 would destroy them twice.
template <typename T = void>
using Task = boost::asio::awaitable<T>;

}  // namespace berth::kube
