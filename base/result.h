#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace berth {

// An expected failure. The message is for people: it names the thing and the cause.
struct Error {
  std::string message;
  int code = 0;  // The HTTP status, if a server refused; otherwise 0.

  bool operator==(const Error&) const = default;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

// `return Fail("{} is not a number", text);` converts to any Result.
template <typename... Args>
tl::unexpected<Error> Fail(fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

// Passes on the failure of a Result of another type.
inline tl::unexpected<Error> Fail(Error error) { return tl::unexpected(std::move(error)); }

}  // namespace berth
