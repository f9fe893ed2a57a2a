#pragma once

#include <span>
#include <string>

#include "api/meta.h"
#include "base/result.h"

namespace berth::cli {

struct KindWithAlias {
  api::Kind kind;
  std::string_view short_name;
};

struct Reference {
  api::Kind kind;
  std::string name;
};

// "KIND/NAME", where KIND is one of `kinds` in any of kubectl's spellings.
Result<Reference> ParseReference(std::string_view text, std::span<const KindWithAlias> kinds);

}  // namespace berth::cli
