#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth::cel {

inline constexpr size_t kMaxLength = 10'240;  // The API server's limit too.
inline constexpr int kMaxDepth = 64;

// An expression as it was written, before names and types are looked at.
struct Syntax {
  enum class Kind {
    kInt,
    kDouble,
    kString,  // The text has its quotes and escapes.
    kName,
    kList,
    kSelect,  // The text is the field.
    kOptionalSelect,
    kCall,  // The text is an operator such as "&&", "?:", "[]" or "[?]", a function, or ".method".
  };

  Kind kind;
  std::string text;
  std::vector<Syntax> operands;
  int depth = 1;
};

// Fails past the limits, so that whatever walks the tree may recurse.
Result<Syntax> Parse(std::string_view text);

// The value of a string literal.
Result<std::string> Unquote(std::string_view literal);

}  // namespace berth::cel
