#include "api/quantity.h"

#include <cmath>
#include <cstdlib>
#include <string>

#include "fuzz/targets.h"

namespace berth::fuzz {

// It reads back from its own spelling, and where C can read it too, the two agree.
Result<> FuzzQuantity(std::string_view input) {
  const Result<api::Quantity> quantity = api::Quantity::Parse(input);
  if (!quantity) return {};
  const std::string spelt = quantity->ToString();
  if (api::Quantity::Parse(spelt) != *quantity) return Fail("{} reads back as another", spelt);

  const long double units = quantity->Approximate();
  if (std::abs(static_cast<long double>(quantity->Units()) - units) > 1 + std::abs(units) * 1e-12) {
    return Fail("{} is not about {} units", spelt, quantity->Units());
  }

  const std::string text(input);
  char* end = nullptr;
  const long double expected = std::strtold(text.c_str(), &end);
  if (*end != '\0') return {};
  const long double saturated = std::fmax(-0x1p63L, std::fmin(expected, 0x1p63L));
  if (std::abs(units - saturated) > 2e-9 + std::abs(saturated) * 1e-12) {
    return Fail("it is {}, not {}", expected, spelt);
  }
  return {};
}

}  // namespace berth::fuzz
