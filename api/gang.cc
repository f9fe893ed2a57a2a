#include "api/gang.h"

#include "base/text.h"

namespace berth::api {

std::optional<GangName> GangName::Of(const ObjectMeta& pod) {
  for (const GangName it : {GangName{Api::kLabels, Get(pod.labels, kGangNameKey)},
                            GangName{Api::kPodGroup, Get(pod.labels, kPodGroupKey)},
                            GangName{Api::kVolcano, Get(pod.annotations, kVolcanoGroupKey)}}) {
    if (!it.name.empty()) return it;
  }
  return std::nullopt;
}

std::string GangKeyOf(const ObjectMeta& pod) {
  static constexpr std::string_view kApis[] = {"labels", "podgroup", "volcano"};
  const std::optional<GangName> gang = GangName::Of(pod);
  if (!gang) return {};
  return fmt::format("{}/{}/{}", pod.ns, kApis[static_cast<size_t>(gang->api)], gang->name);
}

bool AreInOneGang(const ObjectMeta& a, const ObjectMeta& b) {
  const std::optional<GangName> one = a.ns == b.ns ? GangName::Of(a) : std::nullopt;
  const std::optional<GangName> other = one ? GangName::Of(b) : std::nullopt;
  return one && other && one->api == other->api && one->name == other->name;
}

Result<int64_t> GangSizeOf(const StringMap& labels) {
  const std::string_view text = Get(labels, kGangSizeKey);
  if (const int64_t size = ParseInteger(text).value_or(0); size >= 1) return size;
  return Fail("Invalid value: {}: must be how many pods the gang needs, 1 or more", Quote(text));
}

}  // namespace berth::api
