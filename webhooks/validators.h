#pragma once

#include "api/codec/value.h"

namespace berth::webhooks {

// Checks an object by its apiVersion and kind, for the webhook and for `berth validate`. Errors
// and warnings go to its Document, which should be strict. False if the kind is none of our
// business; a misspelt kind, or a mistaken apiVersion, in one of our groups is an error.
bool Validate(codec::Value object);

}  // namespace berth::webhooks
