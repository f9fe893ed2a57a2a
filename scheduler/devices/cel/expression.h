#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "api/resource_slice.h"
#include "base/result.h"
#include "scheduler/devices/cel/functions.h"
#include "scheduler/devices/cel/syntax.h"
#include "scheduler/devices/cel/value.h"

namespace re2 {
class RE2;
}

namespace berth::cel {

// For one device. A step costs one, and more if it handles a long string or a pattern.
inline constexpr int64_t kMaxCost = 20'000;
inline constexpr int kMaxPatterns = 32;

// An expression whose names, types and patterns have been checked.
struct Expression {
  // Each has the operands that it is written with, in order, apart from variables and patterns.
  enum class Kind {
    kConstant,
    kVariable,
    kList,
    kCall,
    kAnd,
    kOr,
    kConditional,
    kIndex,  // A field is an index too, with a constant.
    kOptionalIndex,
    kHas,
    kIn,
    kSize,
    kMatches,
    kOrValue,
    kBind,
    kExists,
    kAll,
    kExistsOne,
    kFilter,
    kMap,
  };

  Kind kind = Kind::kConstant;
  Type type = Type::kDyn;
  std::vector<Expression> operands;
  Value constant;
  size_t variable = 0;  // Counted from the outermost, which is `device`.
  std::vector<const Overload*> overloads;
  std::shared_ptr<const re2::RE2> pattern;
};

// Fails for what is outside the subset, or has types that no device could make right.
Result<Expression> CheckSyntax(const Syntax& syntax);

Value Evaluate(const Expression& expression, std::string_view driver, const api::Device& device);

}  // namespace berth::cel
