#pragma once

// The operators and functions that take the values of all their operands.

#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "scheduler/devices/cel/value.h"

namespace berth::cel {

struct Overload {
  std::string_view name;         // "==", "quantity", or ".contains" for a method.
  std::vector<Type> parameters;  // A method's receiver is the first. kDyn takes any value.
  Type result;
  Value (*call)(std::span<const Value> arguments);
};

// Those that may take arguments of these types, best first. Fails if there is none.
Result<std::vector<const Overload*>> FindOverloads(std::string_view name,
                                                   std::span<const Type> types);

// Calls the first that takes the arguments, of which none is a Failure.
Value Call(std::span<const Overload* const> overloads, std::span<const Value> arguments);

// CEL's ==, which fails for a quantity or a version on the left of another type.
Value Equal(const Value& left, const Value& right);

}  // namespace berth::cel
