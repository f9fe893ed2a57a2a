#include <algorithm>
#include <charconv>
#include <map>
#include <span>

#include <re2/re2.h>

#include "base/text.h"
#include "scheduler/devices/cel/expression.h"

namespace berth::cel {
namespace {

Expression Constant(Value value) { return {.type = value.type(), .constant = std::move(value)}; }

Result<Expression> IntLiteral(const std::string& literal) {
  std::string digits = literal;
  const size_t mark = digits.find("0x");
  if (mark != std::string::npos) digits.erase(mark, 2);
  int64_t number = 0;
  const int base = mark != std::string::npos ? 16 : 10;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number, base).ec != std::errc())
    return Fail("{} is too large for an int", Quote(literal));
  return Constant(number);
}

Result<Expression> DoubleLiteral(const std::string& literal) {
  double number = 0;
  if (std::from_chars(literal.data(), literal.data() + literal.size(), number).ec != std::errc())
    return Fail("{} is out of the range of a double", Quote(literal));
  return Constant(number);
}

// Gives a form of the language its type, once its operands have theirs.
Result<Expression> Typed(Expression it, std::string_view name) {
  using enum Expression::Kind;
  const auto is = [&](size_t operand, std::initializer_list<Type> types) {
    const Type type = it.operands[operand].type;
    return type == Type::kDyn || std::ranges::count(types, type) != 0;
  };
  const auto type_of = [&](size_t operand) { return it.operands[operand].type; };
  bool is_valid = true;
  it.type = Type::kBool;
  switch (it.kind) {
    case kAnd:
    case kOr:
      for (size_t i = 0; i < it.operands.size(); ++i) is_valid &= is(i, {Type::kBool});
      break;
    case kConditional:
      is_valid = is(0, {Type::kBool});
      it.type = type_of(1) == type_of(2) ? type_of(1) : Type::kDyn;
      break;
    case kIndex:
    case kOptionalIndex:
      is_valid = is(0, {Type::kMap, Type::kList, Type::kOptional, Type::kDevice});
      it.type =
          it.kind == kOptionalIndex || type_of(0) == Type::kOptional ? Type::kOptional : Type::kDyn;
      break;
    case kHas:
      is_valid = is(0, {Type::kMap, Type::kDevice});
      break;
    case kIn:
      is_valid = is(1, {Type::kMap, Type::kList});
      break;
    case kMatches:
      is_valid = is(0, {Type::kString});
      break;
    case kOrValue:
      is_valid = is(0, {Type::kOptional});
      it.type = Type::kDyn;
      break;
    case kBind:
      it.type = type_of(1);
      break;
    case kList:
      it.type = Type::kList;
      break;
    default:
      is_valid = is(0, {Type::kMap, Type::kList}) && (it.kind == kMap || is(1, {Type::kBool}));
      if (it.kind == kFilter || it.kind == kMap) it.type = Type::kList;
  }
  if (is_valid) return it;
  std::vector<std::string> types;
  types.reserve(it.operands.size());
  for (const Expression& operand : it.operands) types.emplace_back(NameOf(operand.type));
  return Fail("{}", Outside(fmt::format("{} on {}", name, Join(types, " and "))));
}

class Checker {
 public:
  Result<Expression> Run(const Syntax& syntax) {
    switch (syntax.kind) {
      case Syntax::Kind::kInt:
        return IntLiteral(syntax.text);
      case Syntax::Kind::kDouble:
        return DoubleLiteral(syntax.text);
      case Syntax::Kind::kString:
        return Unquote(syntax.text).map(Constant);
      case Syntax::Kind::kName:
        return Name(syntax.text);
      case Syntax::Kind::kList:
        return Form(Kind::kList, syntax);
      case Syntax::Kind::kSelect:
        return Field(Kind::kIndex, syntax);
      case Syntax::Kind::kOptionalSelect:
        return Field(Kind::kOptionalIndex, syntax);
      case Syntax::Kind::kCall:
        break;
    }
    return CallOrForm(syntax);
  }

 private:
  using Kind = Expression::Kind;

  struct Variable {
    std::string_view name;
    Type type;
  };

  Result<Expression> Name(const std::string& name) const {
    if (name == "true" || name == "false") return Constant(name == "true");
    for (size_t i = scope_.size(); i-- > 0;) {
      if (scope_[i].name == name)
        return Expression{.kind = Kind::kVariable, .type = scope_[i].type, .variable = i};
    }
    return Fail("{}", Outside("the name " + Quote(name)));
  }

  Result<Expression> WithOperands(Kind kind, std::span<const Syntax> operands) {
    Expression expression{.kind = kind};
    for (const Syntax& operand : operands) {
      Result<Expression> checked = Run(operand);
      if (!checked) return checked;
      expression.operands.push_back(std::move(*checked));
    }
    return expression;
  }

  Result<Expression> Form(Kind kind, const Syntax& syntax) {
    Result<Expression> it = WithOperands(kind, syntax.operands);
    return it ? Typed(std::move(*it), syntax.text) : it;
  }

  Result<Expression> Field(Kind kind, const Syntax& syntax) {
    Result<Expression> it = WithOperands(kind, syntax.operands);
    if (!it) return it;
    const std::string& name = syntax.text;
    const bool is_of_device = it->operands[0].type == Type::kDevice;
    if (is_of_device && name != "driver" && name != "attributes" && name != "capacity")
      return Fail("{}", Outside("device." + name));
    it->operands.push_back(Constant(name));
    it = Typed(std::move(*it), "the field " + name);
    if (it && is_of_device && kind == Kind::kIndex)
      it->type = name == "driver" ? Type::kString : Type::kMap;
    return it;
  }

  Result<Expression> CallOrForm(const Syntax& syntax) {
    // By name and number of operands.
    static const std::map<std::pair<std::string_view, size_t>, Kind> forms = {
        {{"?:", 3}, Kind::kConditional},
        {{"[]", 2}, Kind::kIndex},
        {{"[?]", 2}, Kind::kOptionalIndex},
        {{"in", 2}, Kind::kIn},
        {{".orValue", 2}, Kind::kOrValue}};
    static const std::map<std::string_view, Kind> loops = {{".exists", Kind::kExists},
                                                           {".all", Kind::kAll},
                                                           {".exists_one", Kind::kExistsOne},
                                                           {".filter", Kind::kFilter},
                                                           {".map", Kind::kMap}};
    const std::string& name = syntax.text;
    const std::vector<Syntax>& operands = syntax.operands;
    if (name == "&&" || name == "||") return Form(name == "&&" ? Kind::kAnd : Kind::kOr, syntax);
    if (const Kind* kind =
            api::Find(forms, std::pair<std::string_view, size_t>(name, operands.size())))
      return Form(*kind, syntax);
    if (const Kind* kind = api::Find(loops, name)) {
      if (operands.size() != 3)
        return Fail("{}", Outside(name + "() with other than two arguments"));
      return Scoped(*kind, name, operands[1], operands[0], operands[2]);
    }
    if (name == ".bind" && operands.size() == 4 && operands[0].kind == Syntax::Kind::kName &&
        operands[0].text == "cel") {
      return Scoped(Kind::kBind, "cel.bind", operands[1], operands[2], operands[3]);
    }
    if (name == "has" && operands.size() == 1 && operands[0].kind == Syntax::Kind::kSelect)
      return Field(Kind::kHas, operands[0]);
    if ((name == ".matches" || name == "matches") && operands.size() == 2) return Matches(syntax);
    return Function(syntax);
  }

  // A form whose `body` sees a variable, which has the value of `source` or of each of its items.
  Result<Expression> Scoped(Kind kind, std::string_view name, const Syntax& variable,
                            const Syntax& source, const Syntax& body) {
    if (variable.kind != Syntax::Kind::kName) return Fail("{}() must start with a name", name);
    Result<Expression> it = WithOperands(kind, {&source, 1});
    if (!it) return it;
    scope_.push_back({variable.text, kind == Kind::kBind ? it->operands[0].type : Type::kDyn});
    Result<Expression> checked = Run(body);
    scope_.pop_back();
    if (!checked) return checked;
    it->operands.push_back(std::move(*checked));
    return Typed(std::move(*it), name);
  }

  Result<Expression> Matches(const Syntax& syntax) {
    Result<Expression> it = WithOperands(Kind::kMatches, syntax.operands);
    if (!it) return it;
    const std::string* text = it->operands[1].constant.If<std::string>();
    if (text == nullptr)
      return Fail("{}", Outside("matches() with a pattern that is not a string literal"));
    if (++patterns_ > kMaxPatterns) return Fail("it has more than {} patterns", kMaxPatterns);
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(256 << 10);
    it->pattern = std::make_shared<const RE2>(*text, options);
    if (!it->pattern->ok())
      return Fail("the pattern {} is refused: {}", Quote(*text), Quote(it->pattern->error()));
    it->operands.pop_back();
    return Typed(std::move(*it), "matches()");
  }

  Result<Expression> Function(const Syntax& syntax) {
    const bool is_size =
        (syntax.text == "size" || syntax.text == ".size") && syntax.operands.size() == 1;
    Result<Expression> it = WithOperands(is_size ? Kind::kSize : Kind::kCall, syntax.operands);
    if (!it) return it;
    std::vector<Type> types;
    for (const Expression& operand : it->operands) types.push_back(operand.type);
    if (is_size && types[0] == Type::kMap) types[0] = Type::kList;  // Of its keys.
    Result<std::vector<const Overload*>> overloads = FindOverloads(syntax.text, types);
    if (!overloads) return Fail(overloads.error());
    it->overloads = std::move(*overloads);
    it->type = it->overloads[0]->result;
    for (const Overload* overload : it->overloads) {
      if (overload->result != it->type) it->type = Type::kDyn;
    }
    return it;
  }

  std::vector<Variable> scope_ = {{"device", Type::kDevice}};
  int patterns_ = 0;
};

}  // namespace

Result<Expression> CheckSyntax(const Syntax& syntax) { return Checker().Run(syntax); }

}  // namespace berth::cel
