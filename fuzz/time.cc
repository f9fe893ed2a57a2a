#include "api/time.h"

#include "fuzz/targets.h"

namespace berth::fuzz {

// It reads back from both of the forms in which Berth writes times.
Result<> FuzzTime(std::string_view input) {
  const Result<Time> time = api::ParseTime(input);
  if (!time) return {};
  const std::string exact = api::FormatMicroTime(*time);
  if (api::ParseTime(exact) != *time) return Fail("{} does not read back", exact);
  const Time second = std::chrono::floor<std::chrono::seconds>(*time);
  if (api::ParseTime(api::FormatTime(*time)) != second) return Fail("{} loses its second", exact);
  if (input.ends_with('Z') && !exact.starts_with(input.substr(0, 19))) {
    return Fail("it is read as {}", exact);
  }
  return {};
}

}  // namespace berth::fuzz
