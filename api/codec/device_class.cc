#include "api/codec/device_class.h"

#include "api/codec/meta.h"
#include "api/codec/resource_claim.h"

namespace berth::codec {

template <>
api::DeviceClass Decode(Value object) {
  const Value spec = object["spec"];
  return {.meta = DecodeMeta(object["metadata"]),
          .extended_resource = spec["extendedResourceName"].String(),
          .selectors = DecodeDeviceSelectors(spec["selectors"]),
          .config = DecodeDeviceConfig(spec["config"], api::DeviceConfig::Source::kClass)};
}

}  // namespace berth::codec
