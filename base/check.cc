#include "base/check.h"

#include <cstdlib>

#include <fmt/core.h>

namespace berth {

void Die(const char* invariant, std::source_location where) {
  fmt::print(stderr, "{}:{}: broken invariant: {}\n", where.file_name(), where.line(), invariant);
  std::abort();
}

}  // namespace berth
