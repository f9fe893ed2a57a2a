#pragma once

#include <vector>

#include "api/codec/value.h"
#include "api/quota.h"
#include "api/storage.h"

namespace berth::cli {

// The part of a ResourceQuota that limits PersistentVolumeClaims, which the scheduler never needs.
struct ClaimQuota {
  static constexpr api::Kind kKind = api::ResourceQuota::kKind;

  struct Entry {
    std::string name;
    std::optional<std::string> storage_class;  // Otherwise claims of any.
    bool of_bytes = false;                     // Otherwise their number.
    api::Quantity hard;

    int64_t UseBy(const api::PersistentVolumeClaim& claim) const;
  };

  api::ObjectMeta meta;
  std::vector<Entry> entries;
};

}  // namespace berth::cli

template <>
berth::cli::ClaimQuota berth::codec::Decode(Value object);
