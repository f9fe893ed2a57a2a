#pragma once

#include <string_view>

#include "api/field_error.h"

namespace berth::cli {

struct Judgement {
  bool checked = true;  // False for a kind that Berth has no rules for.
  api::FieldErrors errors;
  api::FieldErrors warnings;
};

// What an API server with Berth's CRDs and webhook says when kubectl creates the object in
// `manifest`, which is valid JSON. Of a built-in kind, only what Berth reads is judged.
Judgement JudgeManifest(std::string_view manifest);

}  // namespace berth::cli
