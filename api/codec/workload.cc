#include "api/codec/workload.h"

#include "api/codec/meta.h"

namespace berth::codec {

template <>
api::ReplicaSet Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"])};
}

template <>
api::Job Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"])};
}

}  // namespace berth::codec
