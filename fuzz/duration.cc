#include <string>

#include "api/time.h"
#include "fuzz/targets.h"

namespace berth::fuzz {

// It reads back from its microseconds, a sign negates it, and only zero is zero: a ttl of that
// means for ever.
Result<> FuzzDuration(std::string_view input) {
  const Result<Duration> duration = api::ParseDuration(input);
  if (!duration) return {};
  const std::string spelt = fmt::format("{}us", duration->count());
  if (api::ParseDuration(spelt) != *duration) return Fail("{} reads back as another", spelt);

  const bool has_sign = input.starts_with('-') || input.starts_with('+');
  if (!has_sign && api::ParseDuration("-" + std::string(input)) != -*duration) {
    return Fail("its negative is not -{}", spelt);
  }
  const bool all_zeros = input.find_first_of("123456789") == std::string_view::npos;
  if (all_zeros != (*duration == Duration::zero())) return Fail("it is read as {}", spelt);
  return {};
}

}  // namespace berth::fuzz
