#include "cli/model/claim_quota.h"

#include "api/codec/meta.h"

namespace berth::cli {

int64_t ClaimQuota::Entry::UseBy(const api::PersistentVolumeClaim& claim) const {
  if (storage_class && *storage_class != claim.terms.storage_class) return 0;
  return of_bytes ? std::min(claim.terms.bytes, api::Resources::kMaxAmount) : 1;
}

}  // namespace berth::cli

template <>
berth::cli::ClaimQuota berth::codec::Decode(Value object) {
  constexpr std::string_view kOfAClass = ".storageclass.storage.k8s.io/";
  const Value spec = object["spec"];
  cli::ClaimQuota quota{DecodeMeta(object["metadata"])};
  if (!spec["scopes"].Items().empty() || spec["scopeSelector"]) return quota;
  for (const auto& [name, hard] : spec["hard"].ResourceList()) {
    cli::ClaimQuota::Entry entry{.name = name, .hard = hard};
    std::string_view counted = name;
    if (const size_t end = name.find(kOfAClass); end != std::string::npos) {
      entry.storage_class = name.substr(0, end);
      counted.remove_prefix(end + kOfAClass.size());
    }
    entry.of_bytes = counted == "requests.storage";
    if (entry.of_bytes || counted == "persistentvolumeclaims" ||
        counted == "count/persistentvolumeclaims") {
      quota.entries.push_back(std::move(entry));
    }
  }
  return quota;
}
