#pragma once

#include "api/codec/value.h"

namespace berth::cli {

// Records what the API server refuses in the metadata of a custom kind's object.
void CheckMetadata(codec::Value metadata, bool namespaced);

}  // namespace berth::cli
