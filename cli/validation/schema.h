#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/field_error.h"

namespace berth::cli {

// What the API server does with a new object and its CRD's `schema`. It drops nulls and the status
// from `object`, which is then what a webhook gets, and returns what it refuses. Metadata is left
// alone. Of CEL, only a rule that is one `self.matches` is evaluated: decoders repeat the others.
api::FieldErrors ApplySchema(const nlohmann::json& schema, nlohmann::json& object);

}  // namespace berth::cli
