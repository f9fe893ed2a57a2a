#include "scheduler/devices/cel/functions.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <absl/strings/ascii.h>

#include "base/text.h"

namespace berth::cel {
namespace {

using enum Type;
using Arguments = std::span<const Value>;
using Overloads = std::vector<Overload>;

const std::string& Text(const Value& value) { return value.As<std::string>(); }
int64_t Int(const Value& value) { return value.As<int64_t>(); }
bool IsNumber(const Value& value) { return value.type() == kInt || value.type() == kDouble; }
double Real(const Value& value) {
  return value.type() == kInt ? static_cast<double>(Int(value)) : value.As<double>();
}

std::string Signature(std::string_view name, std::span<const Type> types) {
  std::vector<std::string> names;
  for (const Type type : types) names.emplace_back(NameOf(type));
  if (!name.starts_with('.')) {
    if (absl::ascii_isalpha(name[0])) return fmt::format("{}({})", name, Join(names, ", "));
    return names.size() == 1 ? std::string(name) + names[0]
                             : Join(names, fmt::format(" {} ", name));
  }
  return fmt::format("{}{}({})", names[0], name, Join({names.begin() + 1, names.end()}, ", "));
}

Failure NoOverload(std::string_view name, std::span<const Type> types) {
  return {"no such overload: " + Signature(name, types)};
}

// Of two numbers, or two values of one type that has an order.
std::partial_ordering Order(const Value& a, const Value& b) {
  if (a.type() == kInt && b.type() == kInt) return Int(a) <=> Int(b);
  if (IsNumber(a)) return Real(a) <=> Real(b);
  if (a.type() == kBool) return a.As<bool>() <=> b.As<bool>();
  if (a.type() == kString) return Text(a) <=> Text(b);
  if (a.type() == kVersion) return a.As<Version>() <=> b.As<Version>();
  return a.As<Amount>().value() <=> b.As<Amount>().value();
}

template <typename Test>
Value Ordered(Arguments it) {
  const std::partial_ordering order = Order(it[0], it[1]);
  if (order == std::partial_ordering::unordered) return Failure{"NaN has no order"};
  return Test()(order < 0 ? -1 : static_cast<int>(order > 0), 0);
}

Value CompareTo(Arguments it) {
  const std::partial_ordering order = Order(it[0], it[1]);
  return order < 0 ? int64_t{-1} : static_cast<int64_t>(order > 0);
}

// As in Kubernetes, two values that == fails for are unequal.
Value Unequal(Arguments it) {
  Value equal = Equal(it[0], it[1]);
  if (!equal.failed()) return !equal.As<bool>();
  return equal.As<Failure>().is_fatal ? equal : true;
}

void AddComparisons(Overloads& all) {
  for (const Type left : {kBool, kInt, kDouble, kString, kQuantity, kVersion}) {
    all.push_back({"==", {left, kDyn}, kBool, [](Arguments it) { return Equal(it[0], it[1]); }});
    all.push_back({"!=", {left, kDyn}, kBool, Unequal});
  }
  for (const std::vector<Type>& pair : std::vector<std::vector<Type>>{{kInt, kInt},
                                                                      {kInt, kDouble},
                                                                      {kDouble, kInt},
                                                                      {kDouble, kDouble},
                                                                      {kString, kString},
                                                                      {kBool, kBool}}) {
    all.push_back({"<", pair, kBool, Ordered<std::less<>>});
    all.push_back({"<=", pair, kBool, Ordered<std::less_equal<>>});
    all.push_back({">", pair, kBool, Ordered<std::greater<>>});
    all.push_back({">=", pair, kBool, Ordered<std::greater_equal<>>});
  }
  for (const Type type : {kQuantity, kVersion}) {
    all.push_back({".compareTo", {type, type}, kInt, CompareTo});
    all.push_back({".isLessThan", {type, type}, kBool, Ordered<std::less<>>});
    all.push_back({".isGreaterThan", {type, type}, kBool, Ordered<std::greater<>>});
  }
}

Value Narrowed(__int128_t wide) {
  if (wide != static_cast<int64_t>(wide)) return Failure{"integer overflow"};
  return static_cast<int64_t>(wide);
}

template <typename Operation>
Value OnInts(Arguments it) {
  return Narrowed(Operation()(__int128_t{Int(it[0])}, __int128_t{Int(it[1])}));
}

template <typename Operation>
Value OnDoubles(Arguments it) {
  return Operation()(Real(it[0]), Real(it[1]));
}

Value Quotient(Arguments it) {
  return Int(it[1]) == 0 ? Failure{"division by zero"} : OnInts<std::divides<>>(it);
}

Value Remainder(Arguments it) {
  const Value quotient = Quotient(it);
  return quotient.failed() ? quotient : OnInts<std::modulus<>>(it);
}

Value IntOfText(Arguments it) {
  if (const std::optional<int64_t> number = ParseInteger(Text(it[0]))) return *number;
  return Failure{Quote(Text(it[0])) + " is not an int"};
}

Value IntOfDouble(Arguments it) {
  if (std::abs(Real(it[0])) < 0x1p63) return static_cast<int64_t>(Real(it[0]));
  return Failure{"integer overflow"};
}

void AddArithmetic(Overloads& all) {
  all.push_back({"!", {kBool}, kBool, [](Arguments it) -> Value { return !it[0].As<bool>(); }});
  all.push_back(
      {"-", {kInt}, kInt, [](Arguments it) { return Narrowed(-__int128_t{Int(it[0])}); }});
  all.push_back({"-", {kDouble}, kDouble, [](Arguments it) -> Value { return -Real(it[0]); }});
  all.push_back({"+", {kInt, kInt}, kInt, OnInts<std::plus<>>});
  all.push_back({"-", {kInt, kInt}, kInt, OnInts<std::minus<>>});
  all.push_back({"*", {kInt, kInt}, kInt, OnInts<std::multiplies<>>});
  all.push_back({"/", {kInt, kInt}, kInt, Quotient});
  all.push_back({"%", {kInt, kInt}, kInt, Remainder});
  all.push_back({"+", {kDouble, kDouble}, kDouble, OnDoubles<std::plus<>>});
  all.push_back({"-", {kDouble, kDouble}, kDouble, OnDoubles<std::minus<>>});
  all.push_back({"*", {kDouble, kDouble}, kDouble, OnDoubles<std::multiplies<>>});
  all.push_back({"/", {kDouble, kDouble}, kDouble, OnDoubles<std::divides<>>});
  all.push_back({"int", {kInt}, kInt, [](Arguments it) { return it[0]; }});
  all.push_back({"int", {kDouble}, kInt, IntOfDouble});
  all.push_back({"int", {kString}, kInt, IntOfText});
}

Value CountCharacters(Arguments it) {
  return int64_t{
      std::ranges::count_if(Text(it[0]), [](char byte) { return (byte & 0xc0) != 0x80; })};
}

Value CountItems(Arguments it) { return int64_t{std::ssize(*it[0].As<List>().items)}; }

void AddStrings(Overloads& all) {
  const std::vector<Type> two = {kString, kString};
  all.push_back(
      {"+", two, kString, [](Arguments it) -> Value { return Text(it[0]) + Text(it[1]); }});
  all.push_back({".contains", two, kBool, [](Arguments it) -> Value {
                   return Text(it[0]).find(Text(it[1])) != std::string::npos;
                 }});
  all.push_back({".startsWith", two, kBool,
                 [](Arguments it) -> Value { return Text(it[0]).starts_with(Text(it[1])); }});
  all.push_back({".endsWith", two, kBool,
                 [](Arguments it) -> Value { return Text(it[0]).ends_with(Text(it[1])); }});
  all.push_back({".lowerAscii", {kString}, kString, [](Arguments it) -> Value {
                   return absl::AsciiStrToLower(Text(it[0]));
                 }});
  all.push_back({".upperAscii", {kString}, kString, [](Arguments it) -> Value {
                   return absl::AsciiStrToUpper(Text(it[0]));
                 }});
  for (const std::string_view name : {"size", ".size"}) {
    all.push_back({name, {kString}, kInt, CountCharacters});
    all.push_back({name, {kList}, kInt, CountItems});
  }
}

Value QuantityOfText(Arguments it) {
  if (const std::optional<Amount> amount = Amount::Parse(Text(it[0]))) return Bounded(*amount);
  return Failure{Quote(Text(it[0])) + " is not a quantity"};
}

template <bool Subtracts>
Value AddAmounts(Arguments it) {
  const Amount other =
      it[1].type() == kInt ? Amount(api::Quantity::FromUnits(Int(it[1]))) : it[1].As<Amount>();
  if (other.is_saturated()) return Bounded(other);
  return Bounded(it[0].As<Amount>() + (Subtracts ? -other : other));
}

Failure UncertainInteger() {
  return Refusal(
      "converting a quantity that is 100T or more, or is not written as a whole number,");
}

Value AmountIsInteger(Arguments it) {
  const Amount& amount = it[0].As<Amount>();
  if (amount.is_whole() && !amount.is_surely_integer()) return UncertainInteger();
  return amount.is_whole();
}

Value AmountAsInteger(Arguments it) {
  const Amount& amount = it[0].As<Amount>();
  if (!amount.is_whole()) return Failure{amount.value().ToString() + " is not an integer"};
  if (!amount.is_surely_integer()) return UncertainInteger();
  return amount.value().Units();
}

Value AmountAsDouble(Arguments it) {
  const Amount& amount = it[0].As<Amount>();
  if (!amount.is_surely_integer()) return UncertainInteger();
  return static_cast<double>(amount.value().Units());
}

void AddQuantities(Overloads& all) {
  all.push_back({"quantity", {kString}, kQuantity, QuantityOfText});
  all.push_back({"isQuantity", {kString}, kBool, [](Arguments it) -> Value {
                   return Amount::Parse(Text(it[0])).has_value();
                 }});
  for (const Type other : {kQuantity, kInt}) {
    all.push_back({".add", {kQuantity, other}, kQuantity, AddAmounts<false>});
    all.push_back({".sub", {kQuantity, other}, kQuantity, AddAmounts<true>});
  }
  all.push_back({".isInteger", {kQuantity}, kBool, AmountIsInteger});
  all.push_back({".asInteger", {kQuantity}, kInt, AmountAsInteger});
  all.push_back({".asApproximateFloat", {kQuantity}, kDouble, AmountAsDouble});
}

Value VersionOfText(Arguments it) {
  const bool is_loose = it.size() > 1 && it[1].As<bool>();
  if (auto version = is_loose ? Version::ParseLoosely(Text(it[0])) : Version::Parse(Text(it[0])))
    return std::move(*version);
  return Failure{Quote(Text(it[0])) + " is not a semantic version"};
}

template <size_t Place>
Value VersionNumber(Arguments it) {
  return static_cast<int64_t>(it[0].As<Version>().numbers[Place]);
}

void AddVersions(Overloads& all) {
  for (const std::vector<Type>& parameters : {std::vector{kString}, std::vector{kString, kBool}}) {
    all.push_back({"semver", parameters, kVersion, VersionOfText});
    all.push_back({"isSemver", parameters, kBool,
                   [](Arguments it) -> Value { return !VersionOfText(it).failed(); }});
  }
  all.push_back({".major", {kVersion}, kInt, VersionNumber<0>});
  all.push_back({".minor", {kVersion}, kInt, VersionNumber<1>});
  all.push_back({".patch", {kVersion}, kInt, VersionNumber<2>});
}

void AddOptionals(Overloads& all) {
  all.push_back({".hasValue", {kOptional}, kBool, [](Arguments it) -> Value {
                   return it[0].As<Optional>().value != nullptr;
                 }});
  all.push_back({".value", {kOptional}, kDyn, [](Arguments it) -> Value {
                   const Optional& optional = it[0].As<Optional>();
                   return optional.value ? *optional.value
                                         : Failure{"value() of an optional that has none"};
                 }});
}

const Overloads& AllOverloads() {
  static const Overloads all = [] {
    Overloads list;
    for (const auto add :
         {AddComparisons, AddArithmetic, AddStrings, AddQuantities, AddVersions, AddOptionals})
      add(list);
    return list;
  }();
  return all;
}

bool MayTake(Type parameter, Type argument) {
  return parameter == argument || parameter == kDyn || argument == kDyn;
}

bool IsComposite(Type type) { return type >= kList; }

}  // namespace

Result<std::vector<const Overload*>> FindOverloads(std::string_view name,
                                                   std::span<const Type> types) {
  std::vector<const Overload*> found;
  for (const Overload& it : AllOverloads()) {
    if (it.name == name && std::ranges::equal(it.parameters, types, MayTake)) found.push_back(&it);
  }
  if (found.empty()) return Fail("{}", Outside(Signature(name, types)));
  return found;
}

Value Call(std::span<const Overload* const> overloads, std::span<const Value> arguments) {
  for (const Overload* it : overloads) {
    if (std::ranges::equal(it->parameters, arguments, MayTake, {}, &Value::type))
      return it->call(arguments);
  }
  std::vector<Type> types;
  for (const Value& argument : arguments) types.push_back(argument.type());
  // CEL has more overloads for lists, maps and optionals than are here.
  if (std::ranges::any_of(types, IsComposite)) return Refusal(Signature(overloads[0]->name, types));
  return NoOverload(overloads[0]->name, types);
}

Value Equal(const Value& left, const Value& right) {
  const std::array types = {left.type(), right.type()};
  if (IsComposite(left.type())) return Refusal(Signature("==", types));
  // Kubernetes 1.34 takes such a result for another type, but only on the right.
  if (left.type() == kQuantity && right.type() == kQuantity && right.As<Amount>().is_sum())
    return Refusal("add() or sub() on the right of == or !=");
  if (left.type() == right.type() || (IsNumber(left) && IsNumber(right)))
    return Order(left, right) == 0;
  if (left.type() == kQuantity || left.type() == kVersion) return NoOverload("==", types);
  return false;
}

}  // namespace berth::cel
