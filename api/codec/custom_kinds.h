#pragma once

#include <span>

#include "api/codec/fields.h"

namespace berth::codec {

// One of the kinds that Berth installs.
struct CustomKind : api::Kind {
  void (*check)(Value object);  // By decoding it.
  void (*describe)(Fields& fields);
};

std::span<const CustomKind> CustomKinds();
const CustomKind* FindCustomKind(Value object);

}  // namespace berth::codec
