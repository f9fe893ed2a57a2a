#pragma once

#include <utility>

#include <boost/asio/awaitable.hpp>

namespace berth::kube {

// A coroutine that starts when it is awaited or spawned, and runs on one Loop.
//
// Cancelling a task unwinds it from the point where it waits, by an exception that its TaskGroup
// catches. So clean up in destructors, never `catch (...)`, and let a loop simply run for ever.
//
// Take parameters by value or pointer. g++ 12 silently miscompiles two things, so give a name to:
// - an aggregate or a lambda, before passing it in a co_await expression (it is destroyed twice);
// - the result of a co_await, before testing it in an `if` or `while` (the task may hang).
template <typename T = void>
using Task = boost::asio::awaitable<T>;

}  // namespace berth::kube
