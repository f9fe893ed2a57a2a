#pragma once

#include "api/codec/value.h"
#include "scheduler/framework/plugin_type.h"

namespace berth::scheduler {

// As the API server does, it drops a namespace that a file gives to a cluster-scoped object.
template <Cataloged T>
T DecodeInScope(codec::Value object) {
  T decoded = codec::Decode<T>(object);
  if (!T::kKind.namespaced) decoded.meta.ns.clear();
  return decoded;
}

template <Cataloged T>
AnyObject DecodeAny(codec::Value object) {
  return AnyObject(std::make_shared<const T>(DecodeInScope<T>(object)));
}

// For PluginType::watches. Each kind needs a specialisation of codec::Decode, declared before this
// call, and Berth's role must let it list and watch them. A custom kind need not be installed: it
// has no objects until it is, and none again once it is removed.
template <Cataloged... Kinds>
std::vector<Watch> WatchesOf() {
  return {Watch{Kinds::kKind, DecodeAny<Kinds>}...};
}

}  // namespace berth::scheduler
