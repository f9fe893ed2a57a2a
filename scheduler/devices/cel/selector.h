#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "api/resource_slice.h"
#include "base/result.h"

namespace berth::cel {

struct Expression;

// A device selector in the subset of CEL that docs/devices.md describes. It is immutable, so copies
// are cheap and any thread may use one.
class Selector {
 public:
  // Fails for what is not CEL, is outside the subset or is past a limit, and names the construct.
  static Result<Selector> Compile(std::string_view text);

  // Fails where CEL does, as for an attribute that the device lacks, and past the cost limit.
  Result<bool> Matches(std::string_view driver, const api::Device& device) const;

 private:
  explicit Selector(std::shared_ptr<const Expression> root) : root_(std::move(root)) {}

  std::shared_ptr<const Expression> root_;
};

}  // namespace berth::cel
