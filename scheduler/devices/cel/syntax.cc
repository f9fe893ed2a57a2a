#include "scheduler/devices/cel/syntax.h"

#include <algorithm>
#include <charconv>
#include <span>

#include <tao/pegtl/contrib/parse_tree.hpp>
#include <tao/pegtl/contrib/unescape.hpp>

#include "base/text.h"
#include "scheduler/devices/cel/grammar.h"
#include "scheduler/devices/cel/value.h"

namespace berth::cel {
namespace grammar {
namespace {

using Node = peg::parse_tree::node;
using Nodes = std::span<const std::unique_ptr<Node>>;
using enum Syntax::Kind;

template <typename Rule>
struct Kept
    : peg::parse_tree::selector<
          Rule,
          peg::parse_tree::store_content::on<Int, Double, String, Name, Arguments, NameOrCall, List,
                                             OptionalField, OptionalIndex, Index>,
          peg::parse_tree::fold_one::on<Member, Unary, Product, Sum, Relation, And, Or,
                                        Conditional>> {};
template <typename Rule>
struct Kept<Operator<Rule>> : peg::parse_tree::store_content {};

template <typename Rule>
constexpr std::string_view kConstruct;
template <>
constexpr std::string_view kConstruct<Unsigned> = "an unsigned integer";
template <>
constexpr std::string_view kConstruct<Bytes> = "a bytes literal";
template <>
constexpr std::string_view kConstruct<TripleQuote> = "a triple-quoted string";
template <>
constexpr std::string_view kConstruct<Brace> = "a map or message literal";
template <>
constexpr std::string_view kConstruct<Backquote> = "a name in backquotes";
template <>
constexpr std::string_view kConstruct<OptionalItem> = "an optional item of a list";

template <typename Rule>
struct Reporting : peg::normal<Rule> {
  template <typename... States>
  [[noreturn]] static void raise(const Input& input, States&&... /*states*/) {
    if (!kConstruct<Rule>.empty()) throw Error{Outside(kConstruct<Rule>)};
    if (input.empty()) throw Error{"syntax error: the expression ends too soon"};
    throw Error{fmt::format("syntax error at line {}, column {}: {}", input.line(), input.column(),
                            Quote(Truncate({input.current(), input.size()}, 20)))};
  }
};

void Adopt(Syntax& parent, Syntax operand) {
  parent.depth = std::max(parent.depth, operand.depth + 1);
  if (parent.depth > kMaxDepth) throw TooDeep();
  parent.operands.push_back(std::move(operand));
}

Syntax Over(Syntax operand, Syntax::Kind kind, std::string text) {
  Syntax parent{kind, std::move(text)};
  Adopt(parent, std::move(operand));
  return parent;
}

Syntax Build(const Node& node);

Syntax With(Syntax parent, Nodes operands) {
  for (const auto& operand : operands) Adopt(parent, Build(*operand));
  return parent;
}

Syntax BuildSuffix(Syntax base, const Node& suffix) {
  const Nodes parts = suffix.children;
  if (suffix.is_type<Index>()) return With(Over(std::move(base), kCall, "[]"), parts);
  if (suffix.is_type<OptionalIndex>()) return With(Over(std::move(base), kCall, "[?]"), parts);
  const std::string name = parts[0]->string();
  if (suffix.is_type<OptionalField>()) return Over(std::move(base), kOptionalSelect, name);
  if (parts.size() == 1) return Over(std::move(base), kSelect, name);
  return With(Over(std::move(base), kCall, "." + name), parts[1]->children);
}

// A run of && or of || becomes one call, so that a long one is not a deep one.
Syntax BuildChain(const Node& node) {
  const Nodes parts = node.children;
  const bool is_flat = node.is_type<And>() || node.is_type<Or>();
  Syntax chain = Build(*parts[0]);
  for (size_t i = 1; i < parts.size(); i += 2) {
    if (i == 1 || !is_flat) chain = Over(std::move(chain), kCall, parts[i]->string());
    Adopt(chain, Build(*parts[i + 1]));
  }
  return chain;
}

Syntax Build(const Node& node) {
  const Nodes parts = node.children;
  if (node.is_type<Int>()) return {kInt, node.string()};
  if (node.is_type<Double>()) return {kDouble, node.string()};
  if (node.is_type<String>()) return {kString, node.string()};
  if (node.is_type<List>()) return With({kList}, parts);
  if (node.is_type<Conditional>()) return With({kCall, "?:"}, parts);
  if (node.is_type<NameOrCall>()) {
    if (parts.size() == 1) return {kName, parts[0]->string()};
    return With({kCall, parts[0]->string()}, parts[1]->children);
  }
  if (node.is_type<Unary>()) {
    // A pair of signs cancels out, whatever the operand's type.
    if (parts.size() % 2 == 1) return Build(*parts.back());
    return Over(Build(*parts.back()), kCall, parts[0]->string());
  }
  if (!node.is_type<Member>()) return BuildChain(node);
  Syntax member = Build(*parts[0]);
  for (const auto& suffix : parts.subspan(1)) member = BuildSuffix(std::move(member), *suffix);
  return member;
}

// Appends what `rest` starts with, which followed a backslash. Returns its length, or 0 if bad.
size_t AppendEscaped(std::string_view rest, std::string& text) {
  constexpr std::string_view kLetters = "abfnrtv\\?\"'`";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\?\"'`";
  const char letter = rest[0];
  if (const size_t place = kLetters.find(letter); place != std::string_view::npos) {
    text += kMeanings[place];
    return 1;
  }
  const bool is_octal = letter >= '0' && letter <= '3';
  if (!is_octal && std::string_view("xXuU").find(letter) == std::string_view::npos) return 0;
  const size_t length = letter == 'U' ? 9 : letter == 'u' ? 5 : 3;
  if (rest.size() < length) return 0;
  uint32_t code = 0;
  const char* end = rest.data() + length;
  const bool is_number =
      std::from_chars(rest.data() + (is_octal ? 0 : 1), end, code, is_octal ? 8 : 16).ptr == end;
  return is_number && peg::unescape::utf8_append_utf32(text, code) ? length : 0;
}

}  // namespace
}  // namespace grammar

Result<Syntax> Parse(std::string_view text) {
  if (text.size() > kMaxLength) return Fail("it is longer than {} bytes", kMaxLength);
  try {
    grammar::Input input(text.data(), text.size(), "");
    const auto root = tao::pegtl::parse_tree::parse<grammar::Whole, grammar::Kept,
                                                    tao::pegtl::nothing, grammar::Reporting>(input);
    return grammar::Build(*root->children[0]);
  } catch (const grammar::TooDeep&) {
    return Fail("it is nested more than {} deep", kMaxDepth);
  } catch (const Error& error) {
    return Fail(error);
  }
}

Result<std::string> Unquote(std::string_view literal) {
  if (literal[0] != literal.back())
    return std::string(literal.substr(2, literal.size() - 3));  // Raw.
  const std::string_view body = literal.substr(1, literal.size() - 2);
  std::string text;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\') {
      text += body[i];
      continue;
    }
    const size_t length = grammar::AppendEscaped(body.substr(i + 1), text);
    if (length == 0) return Fail("syntax error: a bad escape in {}", Quote(body));
    i += length;
  }
  return text;
}

}  // namespace berth::cel
