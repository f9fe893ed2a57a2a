#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "scheduler/devices/cel/amount.h"
#include "scheduler/devices/cel/version.h"

namespace berth::cel {

struct Value;

// In CEL an error is a value, which && and || may absorb.
struct Failure {
  std::string message;
  bool is_fatal = false;  // It ends the evaluation, as Berth can't tell what CEL would go on with.
};

struct List {
  std::shared_ptr<const std::vector<Value>> items;
};

struct Optional {
  std::shared_ptr<const Value> value;  // May be null.
};

// `device.attributes` or `device.capacity`, or one domain in it. It reads the device in place.
struct Map {
  bool is_capacity = false;
  std::optional<std::string> domain;
};

struct TheDevice {};

// In the order of Value's alternatives. kDyn is for an expression whose type only a device tells.
enum class Type {
  kFailure,
  kBool,
  kInt,
  kDouble,
  kString,
  kQuantity,
  kVersion,
  kList,
  kOptional,
  kMap,
  kDevice,
  kDyn
};

inline std::string_view NameOf(Type type) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"error", "bool", "int", "double", "string", "quantity",
                                       "version", "list", "optional", "map", "device", "dyn"});
  return kNames[static_cast<size_t>(type)];
}

struct Value : std::variant<Failure, bool, int64_t, double, std::string, Amount, Version, List,
                            Optional, Map, TheDevice> {
  using variant::variant;

  Type type() const { return static_cast<Type>(index()); }
  bool failed() const { return type() == Type::kFailure; }

  template <typename T>
  const T* If() const {
    return std::get_if<T>(this);
  }
  template <typename T>
  const T& As() const {
    return std::get<T>(*this);
  }
};

inline std::string Outside(std::string_view construct) {
  return std::string(construct) + " is outside Berth's subset of CEL";
}

inline Failure Refusal(std::string_view construct) { return {Outside(construct), true}; }

inline Value Bounded(const Amount& amount) {
  if (amount.is_saturated()) return Refusal("a quantity of 8Ei or more");
  return amount;
}

}  // namespace berth::cel
