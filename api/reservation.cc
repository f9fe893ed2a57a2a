#include "api/reservation.h"

#include <algorithm>

#include "api/device_resource.h"
#include "base/text.h"

namespace berth::api {

Resources WithoutBandwidth(Resources size) {
  size.Set(kSlotEgress, 0);
  size.Set(kSlotIngress, 0);
  return size;
}

Resources ShieldablePartOf(const Resources& size) { return WithoutDevices(WithoutBandwidth(size)); }

Time Reservation::Start() const {
  if (!spec.start_at) return meta.created;
  return std::max(meta.created, *spec.start_at - spec.lead_time.value_or(Duration()));
}

std::optional<Time> Reservation::Expiry() const {
  if (spec.expires_at) return spec.expires_at;
  const Duration ttl = spec.ttl.value_or(std::chrono::hours(24));
  if (ttl == Duration::zero()) return std::nullopt;
  return spec.start_at.value_or(meta.created) + ttl;
}

Result<ClaimPolicy> ClaimPolicyOf(const StringMap& annotations) {
  const std::string* policy = Find(annotations, kClaimPolicyKey);
  if (policy == nullptr || *policy == "Prefer") return ClaimPolicy::kPrefer;
  if (*policy == "Require") return ClaimPolicy::kRequire;
  if (*policy == "Never") return ClaimPolicy::kNever;
  return Fail("Unsupported value: {}: {}", Quote(*policy),
              Suggest(*policy, {"Prefer", "Require", "Never"}));
}

std::optional<Claim> Claim::Of(const StringMap& annotations) {
  const std::string* text = Find(annotations, kClaimedKey);
  if (text == nullptr) return std::nullopt;
  const std::vector<std::string_view> parts = Split(*text, '/');
  const auto slot = parts.size() == 3 ? ParseInteger(parts[2]) : std::nullopt;
  if (!slot) return std::nullopt;
  return Claim{std::string(parts[0]), std::string(parts[1]), *slot};
}

std::string Claim::ToString() const {
  return fmt::format("{}/{}/{}", reservation_name, reservation_uid, slot);
}

}  // namespace berth::api
