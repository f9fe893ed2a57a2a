#include "webhooks/rotation.h"

#include <algorithm>

namespace berth::webhooks {
namespace {

using kube::CertificateInfo;
using kube::KeyPair;

// A certificate is valid from this long before it was made, for machines whose clocks are behind.
constexpr Duration kBackdating = std::chrono::hours(1);

Time MadeAt(const CertificateInfo& info) { return info.not_before + kBackdating; }

Result<CertificateInfo> InspectAt(const KeyPair& pair, Time now) {
  Result<CertificateInfo> info = kube::Inspect(pair);
  if (info && (now < info->not_before || now >= info->not_after)) return Fail("not valid now");
  return info;
}

bool IsDue(const Result<CertificateInfo>& info, Time now) {
  return !info || now >= MadeAt(*info) + (info->not_after - MadeAt(*info)) / 3 * 2;
}

Result<> RotateAuthorities(Certificates& certificates, const RotationPolicy& policy, Time now) {
  if (!InspectAt(certificates.previous_authority, now)) certificates.previous_authority = {};
  const Result<CertificateInfo> info = InspectAt(certificates.authority, now);
  if (!IsDue(info, now)) return {};

  Result<KeyPair> next = kube::CreateAuthority(
      {.common_name = fmt::format("berth-webhook-ca@{}", now.time_since_epoch().count()),
       .not_before = now - kBackdating,
       .not_after = now + policy.authority_life});
  if (!next) return Fail(next.error());
  if (info) certificates.previous_authority = certificates.authority;
  certificates.authority = std::move(*next);
  return {};
}

}  // namespace

Result<Certificates> Rotate(Certificates current, std::vector<std::string> hosts,
                            const RotationPolicy& policy, Time now) {
  if (const Result<> rotated = RotateAuthorities(current, policy, now); !rotated) {
    return Fail(rotated.error());
  }
  const bool settled = now >= MadeAt(*kube::Inspect(current.authority)) + policy.settling;
  const bool has_previous = current.previous_authority != KeyPair();
  const KeyPair& signer = has_previous && !settled ? current.previous_authority : current.authority;

  // Until then either authority will do: a replica whose clock is ahead may have switched already.
  const std::string trusted = settled ? current.authority.certificate : current.Bundle();
  const Result<CertificateInfo> serving = InspectAt(current.serving, now);
  if (!IsDue(serving, now) && kube::IsSignedBy(current.serving.certificate, trusted)) {
    // Keep the names that other replicas need, or they would take turns to replace it.
    const auto covered = [&](const std::string& host) {
      return std::ranges::find(serving->hosts, host) != serving->hosts.end();
    };
    std::erase_if(hosts, covered);
    if (hosts.empty()) return current;
    hosts.insert(hosts.begin(), serving->hosts.begin(), serving->hosts.end());
  }

  Result<KeyPair> issued = kube::IssueCertificate(
      signer, {.common_name = "berth-webhook",
               .hosts = std::move(hosts),
               .not_before = now - kBackdating,
               .not_after = std::min(now + policy.serving_life, kube::Inspect(signer)->not_after)});
  if (!issued) return Fail(issued.error());
  current.serving = std::move(*issued);
  return current;
}

}  // namespace berth::webhooks
