#include "api/selector_syntax.h"

#include <re2/re2.h>

#include "api/meta.h"
#include "base/text.h"

namespace berth::api {
namespace {

// At the commas outside parentheses.
std::vector<std::string_view> SplitRequirements(std::string_view text) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  bool in_list = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == ')') in_list = text[i] == '(';
    if (text[i] != ',' || in_list) continue;
    pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

std::optional<Requirement> ReadRequirement(const std::string& text) {
  using enum Requirement::Operator;
  static const RE2 kPresence(R"((!?)\s*([^\s!=<>(),]+))");
  static const RE2 kComparison(R"(([^\s!=<>(),]+)\s*(==|=|!=|<|>)\s*([^\s!=<>(),]*))");
  static const RE2 kMembership(R"(([^\s!=<>(),]+)\s+(in|notin)\s*\(([^()]*)\))");
  std::string key;
  std::string op;
  std::string values;
  if (RE2::FullMatch(text, kPresence, &op, &key)) {
    return Requirement{key, op.empty() ? kExists : kDoesNotExist};
  }
  if (!RE2::FullMatch(text, kComparison, &key, &op, &values) &&
      !RE2::FullMatch(text, kMembership, &key, &op, &values)) {
    return std::nullopt;
  }
  Requirement requirement{key, kIn};
  if (op == "!=" || op == "notin") requirement.op = kNotIn;
  if (op == "<") requirement.op = kLt;
  if (op == ">") requirement.op = kGt;
  for (const std::string_view value : Split(values, ',')) {
    requirement.values.emplace_back(Trim(value));
  }
  return requirement;
}

Result<Requirement> ParseRequirement(std::string_view text) {
  using enum Requirement::Operator;
  const std::optional<Requirement> it = ReadRequirement(std::string(text));
  if (!it) {
    return Fail("{} must be like pool=gpu, pool!=gpu, zone in (a,b), spot, !spot or cores>8",
                Quote(text));
  }
  if (const auto rule = CheckQualifiedName(it->key)) {
    return Fail("the key {} {}", Quote(it->key), *rule);
  }
  for (const std::string& value : it->values) {
    if (const auto rule = CheckLabelValue(value))
      return Fail("the value {} {}", Quote(value), *rule);
    if ((it->op == kGt || it->op == kLt) && !ParseInteger(value)) {
      return Fail("the value {} must be a whole number", Quote(value));
    }
  }
  return *it;
}

}  // namespace

Result<LabelSelector> ParseSelector(std::string_view text) {
  LabelSelector selector;
  if (Trim(text).empty()) return selector;
  for (const std::string_view piece : SplitRequirements(text)) {
    Result<Requirement> requirement = ParseRequirement(Trim(piece));
    if (!requirement) return Fail(requirement.error());
    selector.requirements.push_back(std::move(*requirement));
  }
  return selector;
}

}  // namespace berth::api
