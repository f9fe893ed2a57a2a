#pragma once

#include "api/codec/meta.h"

namespace berth::cli {

struct ServiceAccount {
  static constexpr api::Kind kKind{"v1", "ServiceAccount", "serviceaccounts"};

  api::ObjectMeta meta;
  bool mounts_token = true;
};

}  // namespace berth::cli

template <>
inline berth::cli::ServiceAccount berth::codec::Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["automountServiceAccountToken"].Bool(true)};
}
