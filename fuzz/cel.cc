#include <string>

#include "fuzz/promises.h"
#include "fuzz/targets.h"
#include "scheduler/devices/cel/selector.h"

namespace berth::fuzz {
namespace {

api::Device DeviceOfEveryType() {
  using Names = std::vector<api::PropertyName>;
  return {
      .attributes = {std::make_shared<Names>(Names{{"a", "b"}, {"a", "i"}, {"a", "s"}, {"z", "v"}}),
                     {true, int64_t{2}, std::string("gpu"), api::VersionAttribute{"1.2.3-rc.1"}}},
      .capacity = {std::make_shared<Names>(Names{{"a", "m"}}), {api::Quantity::FromUnits(1024)}}};
}

}  // namespace

// Every message is printable, and a verdict obeys the laws of logic inside a larger expression.
Result<> FuzzCel(std::string_view input) {
  static const api::Device device = DeviceOfEveryType();
  const Result<cel::Selector> selector = cel::Selector::Compile(input);
  if (!selector) return CheckPrintable(selector.error().message);
  const Result<bool> verdict = selector->Matches("a", device);
  if (!verdict) {
    if (Result<> printable = CheckPrintable(verdict.error().message); !printable) return printable;
  }

  const auto is_limit = [](const Error& error) {
    return error.message.starts_with("it is ") || error.message.starts_with("it costs ");
  };
  const Result<bool> negated =
      cel::Selector::Compile(fmt::format("!({}\n) && true", input))
          .and_then([](const cel::Selector& it) { return it.Matches("a", device); });
  if (!negated && is_limit(negated.error())) return {};
  if (verdict.has_value() != negated.has_value()) return Fail("only it or its negation fails");
  if (verdict && *verdict == *negated) return Fail("it and its negation are both {}", *verdict);
  return {};
}

}  // namespace berth::fuzz
