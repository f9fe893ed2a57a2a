#include "api/codec/device_class.h"

#include "api/codec/meta.h"

namespace berth::codec {

template <>
api::DeviceClass Decode(Value object) {
  return {DecodeMeta(object["metadata"]), object["spec"]["extendedResourceName"].String()};
}

}  // namespace berth::codec
