#pragma once

#include "api/codec/value.h"

namespace berth::cli {

// Records an apiVersion and kind that no cluster serves, with the likeliest correction. It knows
// Berth's groups, the built-in ones that bear on scheduling, and that a CRD's group has a dot.
void CheckKindIsServed(codec::Value object);

}  // namespace berth::cli
