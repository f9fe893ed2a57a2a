#include <algorithm>

#include <re2/re2.h>

#include "base/text.h"
#include "scheduler/devices/cel/device_view.h"
#include "scheduler/devices/cel/expression.h"

namespace berth::cel {
namespace {

constexpr int64_t kBytesPerCost = 16;

int64_t CostOfBytes(const Value& value) {
  if (const auto* text = value.If<std::string>()) return std::ssize(*text) / kBytesPerCost;
  if (const auto* version = value.If<Version>())
    return std::ssize(version->prerelease) / kBytesPerCost;
  return 0;
}

// Passes a failure on, or makes one of a value of the wrong type.
Value NotA(Type wanted, const Value& value) {
  if (value.failed()) return value;
  return Failure{
      fmt::format("no such overload: {} in place of {}", NameOf(value.type()), NameOf(wanted))};
}

// The outcome of && or ||, or of all() or exists(): one deciding operand absorbs all errors.
class Junction {
 public:
  explicit Junction(bool deciding) : deciding_(deciding), result_(!deciding) {}

  // Returns whether the result is final.
  bool Add(const Value& operand) {
    const bool* flag = operand.If<bool>();
    if (flag == nullptr && !result_.failed()) result_ = NotA(Type::kBool, operand);
    if (flag == nullptr || *flag != deciding_) return false;
    result_ = deciding_;
    return true;
  }
  const Value& result() const { return result_; }

 private:
  bool deciding_;
  Value result_;
};

class Evaluator {
 public:
  explicit Evaluator(DeviceView view) : view_(view) {}

  // Once a failure is fatal, every expression gives it, so nothing can absorb it.
  Value Run(const Expression& expression) {
    if (fatal_) return *fatal_;
    Value value = Dispatch(expression);
    Charge(1 + CostOfBytes(value));
    if (!fatal_ && value.failed() && value.As<Failure>().is_fatal) fatal_ = value.As<Failure>();
    if (fatal_) return *fatal_;
    return value;
  }

 private:
  using Kind = Expression::Kind;

  bool Charge(int64_t cost) {
    cost_ += cost;
    if (cost_ > kMaxCost && !fatal_)
      fatal_ = Failure{fmt::format("it costs more than Berth's limit of {} steps", kMaxCost), true};
    return !fatal_;
  }

  Value Dispatch(const Expression& it) {
    switch (it.kind) {
      case Kind::kConstant:
        return it.constant;
      case Kind::kVariable:
        return variables_[it.variable];
      case Kind::kList:
      case Kind::kCall:
      case Kind::kSize:
        return Strict(it);
      case Kind::kAnd:
      case Kind::kOr:
        return Logical(it);
      case Kind::kConditional:
        return Conditional(it);
      case Kind::kIndex:
      case Kind::kOptionalIndex:
      case Kind::kHas:
        return Index(it);
      case Kind::kIn:
        return In(it);
      case Kind::kMatches:
        return Matches(it);
      case Kind::kOrValue:
        return OrValue(it);
      case Kind::kBind:
        return RunWith(Run(it.operands[0]), it.operands[1]);
      default:
        return Loop(it);
    }
  }

  Value RunWith(Value variable, const Expression& body) {
    variables_.push_back(std::move(variable));
    Value result = Run(body);
    variables_.pop_back();
    return result;
  }

  // A map stands for its keys.
  Value RunAsList(const Expression& expression) {
    Value value = Run(expression);
    if (value.type() != Type::kMap) return value;
    List keys = view_.Keys(value.As<Map>());
    Charge(std::ssize(*keys.items));
    return keys;
  }

  Value Strict(const Expression& it) {
    std::vector<Value> values;
    values.reserve(it.operands.size());
    for (const Expression& operand : it.operands) {
      values.push_back(it.kind == Kind::kSize ? RunAsList(operand) : Run(operand));
      if (values.back().failed()) return values.back();
    }
    if (it.kind == Kind::kList)
      return List{std::make_shared<const std::vector<Value>>(std::move(values))};
    if (MayMeetAlteredQuantity(it, values)) {
      return Refusal(fmt::format("quantity{}() beside a quantity that may not be an integer",
                                 it.overloads[0]->name));
    }
    return Call(it.overloads, values);
  }

  // Kubernetes alters quantities in place. A comparison with a decimal makes both sides decimals,
  // and add() and sub() overwrite a decimal that they are called on, which may be read again.
  bool MayMeetAlteredQuantity(const Expression& call, std::span<const Value> values) {
    const std::string_view name = call.overloads[0]->name;
    if (!name.starts_with('.') || values[0].type() != Type::kQuantity) return false;
    const auto may_be_decimal = [](const Value& it) {
      return it.type() == Type::kQuantity && !it.As<Amount>().is_surely_integer();
    };
    if (name == ".compareTo" || name == ".isLessThan" || name == ".isGreaterThan") {
      has_compared_decimal_ |= std::ranges::any_of(values, may_be_decimal);
      return false;
    }
    const Expression& receiver = call.operands[0];
    if (receiver.kind == Kind::kCall && receiver.overloads[0]->name != ".value") return false;
    return has_compared_decimal_ ||
           ((name == ".add" || name == ".sub") && may_be_decimal(values[0]));
  }

  Value Logical(const Expression& it) {
    Junction junction(it.kind == Kind::kOr);
    for (const Expression& operand : it.operands) {
      if (junction.Add(Run(operand)) || fatal_) break;
    }
    return junction.result();
  }

  Value Conditional(const Expression& it) {
    const Value condition = Run(it.operands[0]);
    if (condition.type() != Type::kBool) return NotA(Type::kBool, condition);
    return Run(it.operands[condition.As<bool>() ? 1 : 2]);
  }

  Value Index(const Expression& it) {
    Value base = Run(it.operands[0]);
    if (base.failed()) return base;
    bool is_optional = it.kind == Kind::kOptionalIndex;
    if (base.type() == Type::kOptional && it.kind != Kind::kHas) {
      const std::shared_ptr<const Value> inner = base.As<Optional>().value;
      if (inner == nullptr) return base;
      base = *inner;
      is_optional = true;
    }
    Value key = Run(it.operands[1]);
    if (key.failed()) return key;

    std::optional<Value> found = Find(base, key, is_optional);
    if (found && found->failed()) return *found;
    if (it.kind == Kind::kHas) return found.has_value();
    if (is_optional) return Optional{found ? std::make_shared<const Value>(*found) : nullptr};
    if (found) return std::move(*found);
    if (key.type() == Type::kInt)
      return Failure{fmt::format("index out of bounds: {}", key.As<int64_t>())};
    return Failure{"no such key: " + Printable(Truncate(key.As<std::string>(), 120))};
  }

  std::optional<Value> Find(const Value& base, const Value& key, bool is_optional) const {
    if (const std::string* name = key.If<std::string>()) {
      if (base.type() == Type::kMap) return view_.Find(base.As<Map>(), *name);
      if (base.type() == Type::kDevice && !is_optional) return view_.Field(*name);
    } else if (base.type() == Type::kList && key.type() == Type::kInt) {
      const std::vector<Value>& items = *base.As<List>().items;
      const auto index = static_cast<size_t>(key.As<int64_t>());
      return index < items.size() ? std::optional(items[index]) : std::nullopt;
    }
    return Refusal(
        fmt::format("{}[{}{}]", NameOf(base.type()), is_optional ? "?" : "", NameOf(key.type())));
  }

  Value In(const Expression& it) {
    const Expression& written = it.operands[1];
    // Kubernetes doesn't evaluate what it would look for in a list that is written empty.
    if (written.kind == Kind::kList && written.operands.empty()) return false;
    Value wanted = Run(it.operands[0]);
    if (wanted.failed()) return wanted;
    const Value list = RunAsList(written);
    if (list.type() != Type::kList) return NotA(Type::kList, list);
    for (const Value& item : *list.As<List>().items) {
      Value equal = Equal(wanted, item);
      if (equal.failed())
        return Refusal(fmt::format("looking for a {} among values of type {}",
                                   NameOf(wanted.type()), NameOf(item.type())));
      if (equal.As<bool>() || !Charge(1 + CostOfBytes(wanted))) return equal;
    }
    return false;
  }

  Value Matches(const Expression& it) {
    const Value subject = Run(it.operands[0]);
    const std::string* text = subject.If<std::string>();
    if (text == nullptr) return NotA(Type::kString, subject);
    return Charge((1 + CostOfBytes(subject)) * (1 + it.pattern->ProgramSize() / 4)) &&
           RE2::PartialMatch(*text, *it.pattern);
  }

  Value OrValue(const Expression& it) {
    Value first = Run(it.operands[0]);
    if (first.failed()) return first;
    const Optional* optional = first.If<Optional>();
    if (optional == nullptr) return Refusal(fmt::format("{}.orValue()", NameOf(first.type())));
    return optional->value ? *optional->value : Run(it.operands[1]);
  }

  Value Loop(const Expression& it) {
    const Value range = RunAsList(it.operands[0]);
    if (range.type() != Type::kList) return NotA(Type::kList, range);
    const std::vector<Value>& items = *range.As<List>().items;
    if (it.kind == Kind::kExists || it.kind == Kind::kAll) {
      Junction junction(it.kind == Kind::kExists);
      for (const Value& item : items) {
        if (junction.Add(RunWith(item, it.operands[1])) || fatal_) break;
      }
      return junction.result();
    }
    std::vector<Value> kept;
    for (const Value& item : items) {
      Value result = RunWith(item, it.operands[1]);
      if (it.kind == Kind::kMap && !result.failed()) {
        kept.push_back(std::move(result));
      } else if (result.type() != Type::kBool) {
        return NotA(Type::kBool, result);
      } else if (result.As<bool>()) {
        Charge(CostOfBytes(kept.emplace_back(item)));
      }
    }
    if (it.kind == Kind::kExistsOne) return kept.size() == 1;
    return List{std::make_shared<const std::vector<Value>>(std::move(kept))};
  }

  DeviceView view_;
  std::vector<Value> variables_ = {TheDevice()};
  int64_t cost_ = 0;
  bool has_compared_decimal_ = false;
  std::optional<Failure> fatal_;
};

}  // namespace

Value Evaluate(const Expression& expression, std::string_view driver, const api::Device& device) {
  return Evaluator({driver, device}).Run(expression);
}

}  // namespace berth::cel
