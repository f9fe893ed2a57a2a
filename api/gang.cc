#include "api/gang.h"

#include "base/text.h"

namespace berth::api {

Result<std::optional<Gang>> GangOf(const StringMap& labels) {
  const std::string_view name = Get(labels, kGangNameKey);
  if (name.empty()) return std::nullopt;
  const std::string_view text = Get(labels, kGangSizeKey);
  const int64_t size = ParseInteger(text).value_or(0);
  if (size < 1) {
    return Fail("Invalid value: {}: must be how many pods the gang needs, 1 or more", Quote(text));
  }
  return Gang{std::string(name), size};
}

bool AreInOneGang(const ObjectMeta& a, const ObjectMeta& b) {
  const std::string_view name = Get(a.labels, kGangNameKey);
  return !name.empty() && a.ns == b.ns && name == Get(b.labels, kGangNameKey);
}

}  // namespace berth::api
