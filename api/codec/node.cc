#include "api/codec/node.h"

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {

template <>
api::Node Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"]),
          .unschedulable = object["spec"]["unschedulable"].Bool(),
          .taints = object["spec"]["taints"].Map(DecodeTaint),
          .allocatable = api::Resources(object["status"]["allocatable"].ResourceList())};
}

}  // namespace berth::codec
