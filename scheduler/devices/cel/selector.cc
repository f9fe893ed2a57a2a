#include "scheduler/devices/cel/selector.h"

#include "scheduler/devices/cel/expression.h"

namespace berth::cel {

Result<Selector> Selector::Compile(std::string_view text) {
  Result<Expression> root = Parse(text).and_then(CheckSyntax);
  if (!root) return Fail(root.error());
  if (root->type != Type::kBool && root->type != Type::kDyn)
    return Fail("its result is of type {}, not bool", NameOf(root->type));
  return Selector(std::make_shared<const Expression>(std::move(*root)));
}

Result<bool> Selector::Matches(std::string_view driver, const api::Device& device) const {
  const Value result = Evaluate(*root_, driver, device);
  if (const bool* matches = result.If<bool>()) return *matches;
  if (const Failure* failure = result.If<Failure>()) return Fail("{}", failure->message);
  return Fail("its result is of type {}, not bool", NameOf(result.type()));
}

}  // namespace berth::cel
