// libFuzzer's entry point, for the target that $BERTH_FUZZ_TARGET names. See hack/fuzz.sh.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/check.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

const Target& ChosenTarget() {
  const char* name = std::getenv("BERTH_FUZZ_TARGET");
  const auto* target = std::ranges::find(kTargets, name != nullptr ? name : "", &Target::name);
  Check(target != kTargets.end(), "$BERTH_FUZZ_TARGET names a folder of fuzz/corpus");
  return *target;
}

}  // namespace
}  // namespace berth::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const berth::fuzz::Target& target = berth::fuzz::ChosenTarget();
  const berth::Result<> kept = target.run({reinterpret_cast<const char*>(data), size});
  if (!kept) berth::Die(kept.error().message.c_str());
  return 0;
}
