#include "cli/model/quotas.h"

#include "api/codec/pod.h"

namespace berth::cli {
namespace {

// Calls `visit` with each quota that counts the pod, and each of its entries, until that fails.
Result<> ForEachEntryOver(const api::Pod& pod, const Snapshot& snapshot, const auto& visit) {
  for (const auto& quota : snapshot.In<api::ResourceQuota>(pod.meta.ns)) {
    if (!quota->Counts(pod.spec->quota_traits)) continue;
    for (const api::ResourceQuota::Entry& entry : quota->entries) {
      if (Result<> passed = visit(*quota, entry); !passed) return passed;
    }
  }
  return {};
}

}  // namespace

void QuotaTally::Count(const api::Pod& pod) {
  (void)ForEachEntryOver(pod, snapshot_, [&](const auto& /*quota*/, const auto& entry) {
    if (pod.finished && entry.name != kPodObjectsEntry) return Result<>();
    used_[&entry] = std::min(used_[&entry] + entry.UseBy(*pod.spec), api::Resources::kMaxAmount);
    return Result<>();
  });
}

Result<> QuotaTally::Admit(const api::Pod& pod) {
  const auto has_room = [&](const api::ResourceQuota& quota, const auto& entry) -> Result<> {
    const int64_t wanted = entry.UseBy(*pod.spec);
    if (wanted == 0 || used_[&entry] + wanted <= entry.hard) return {};
    return Fail("ResourceQuota {} allows {}; {} is used, and the pod needs {}", quota.meta.name,
                entry.ToString(entry.hard), entry.ToString(used_[&entry]), entry.ToString(wanted));
  };
  return ForEachEntryOver(pod, snapshot_, has_room).map([&] { Count(pod); });
}

Result<> CheckStatesWhatQuotasCount(codec::Value pod, const Snapshot& snapshot) {
  const codec::Value spec = pod["spec"];
  for (const char* field : {"requests", "limits"}) {
    if (!spec["resources"][field].Fields().empty()) return {};
  }
  const auto is_stated = [&](const api::ResourceQuota& quota, const auto& entry) -> Result<> {
    if (entry.resource != api::kCpu && entry.resource != api::kMemory) return {};
    const char* field = entry.of_limits ? "limits" : "requests";
    for (const codec::Value container : ContainersOf(spec)) {
      if (container["resources"][field][entry.resource]) continue;
      return Fail("ResourceQuota {} wants container {} to state resources.{}.{}", quota.meta.name,
                  container["name"].View(), field, entry.resource);
    }
    return {};
  };
  return ForEachEntryOver(codec::Decode<api::Pod>(pod), snapshot, is_stated);
}

Result<> CheckQuotasOn(const api::PersistentVolumeClaim& claim, const Snapshot& snapshot) {
  for (const auto& quota : snapshot.In<ClaimQuota>(claim.meta.ns)) {
    for (const ClaimQuota::Entry& entry : quota->entries) {
      int64_t used = entry.UseBy(claim);
      if (used == 0) continue;
      for (const auto& other : snapshot.In<api::PersistentVolumeClaim>(claim.meta.ns)) {
        used = std::min(used + entry.UseBy(*other), api::Resources::kMaxAmount);
      }
      if (used <= entry.hard.Units()) continue;
      return Fail("ResourceQuota {} allows {}={}", quota->meta.name, entry.name,
                  entry.hard.ToString());
    }
  }
  return {};
}

}  // namespace berth::cli
