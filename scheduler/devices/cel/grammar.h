#pragma once

// CEL's grammar. No rule reads a nested expression a second time, so parsing takes linear time.

#include <tao/pegtl.hpp>

#include "scheduler/devices/cel/syntax.h"

namespace berth::cel::grammar {

namespace peg = tao::pegtl;

struct Input : peg::memory_input<> {
  using memory_input::memory_input;

  int depth = 0;
};

struct TooDeep {};  // Thrown.

struct Comment : peg::seq<peg::two<'/'>, peg::star<peg::utf8::not_one<'\n'>>> {};
struct Gap : peg::star<peg::sor<peg::one<' ', '\t', '\n', '\r', '\f'>, Comment>> {};
template <typename Rule>
struct Token : peg::seq<Rule, Gap> {};
template <char... Characters>
struct Sign : Token<peg::string<Characters...>> {};

struct Digits : peg::plus<peg::digit> {};
struct Minus : peg::opt<peg::one<'-'>> {};
struct Exponent : peg::seq<peg::one<'e', 'E'>, peg::opt<peg::one<'+', '-'>>, Digits> {};
struct Fraction : peg::seq<peg::star<peg::digit>, peg::one<'.'>, Digits, peg::opt<Exponent>> {};
struct Double : peg::seq<Minus, peg::sor<Fraction, peg::seq<Digits, Exponent>>> {};
struct Hexadecimal : peg::seq<peg::string<'0', 'x'>, peg::plus<peg::xdigit>> {};
struct Int : peg::seq<Minus, peg::sor<Hexadecimal, Digits>> {};

struct Character : peg::utf8::not_one<'\n', '\r'> {};
struct MaybeEscaped : peg::seq<peg::opt<peg::one<'\\'>>, Character> {};
template <char Quote, typename Content>
struct Between : peg::seq<peg::one<Quote>, peg::until<peg::one<Quote>, Content>> {};
template <typename Content>
struct Quoted : peg::sor<Between<'\'', Content>, Between<'"', Content>> {};
struct Raw : peg::one<'r', 'R'> {};
struct String : peg::sor<Quoted<MaybeEscaped>, peg::seq<Raw, Quoted<Character>>> {};

// These are recognised only to be refused by name.
struct Unsigned : peg::seq<Int, peg::one<'u', 'U'>> {};
struct Bytes : peg::seq<peg::one<'b', 'B'>, peg::opt<Raw>, peg::one<'\'', '"'>> {};
struct TripleQuote : peg::seq<peg::opt<Raw>, peg::sor<peg::three<'\''>, peg::three<'"'>>> {};
struct Brace : peg::one<'{'> {};
struct Backquote : peg::one<'`'> {};
struct OptionalItem : peg::one<'?'> {};
template <typename Rule>
struct Refused : peg::opt<peg::at<Rule>, peg::raise<Rule>> {};

struct Conditional;
struct Nested : peg::seq<Conditional> {
  template <peg::apply_mode Apply, peg::rewind_mode Rewind, template <typename...> class Action,
            template <typename...> class Control, typename... States>
  static bool match(Input& input, States&&... states) {
    if (++input.depth > kMaxDepth) throw TooDeep();
    const bool matches =
        peg::seq<Conditional>::match<Apply, Rewind, Action, Control>(input, states...);
    --input.depth;
    return matches;
  }
};

struct Name : peg::identifier {};
struct Arguments : peg::if_must<Sign<'('>, peg::opt<peg::list_must<Nested, Sign<','>>>, Sign<')'>> {
};
struct NameOrCall : peg::seq<Token<Name>, Refused<Brace>, peg::opt<Arguments>> {};
struct Item : peg::seq<Refused<OptionalItem>, Nested> {};
struct List : peg::if_must<Sign<'['>, peg::opt<peg::list_tail<Item, Sign<','>>>, Sign<']'>> {};
struct Primary
    : peg::seq<Refused<Bytes>, Refused<TripleQuote>, Refused<Brace>,
               peg::sor<Token<Double>, peg::seq<Refused<Unsigned>, Token<Int>>, Token<String>,
                        NameOrCall, List, peg::if_must<Sign<'('>, Nested, Sign<')'>>>> {};

struct OptionalField : peg::if_must<Sign<'?'>, Token<Name>> {};
struct Dotted : peg::if_must<Sign<'.'>, Refused<Backquote>, peg::sor<OptionalField, NameOrCall>> {};
struct OptionalIndex : peg::if_must<Sign<'?'>, Nested> {};
struct Index : peg::seq<Nested> {};
struct Indexed : peg::if_must<Sign<'['>, peg::sor<OptionalIndex, Index>, Sign<']'>> {};
struct Member : peg::seq<Primary, peg::star<peg::sor<Dotted, Indexed>>> {};

template <typename Rule>
struct Operator : Rule {};
template <char Symbol>
struct Prefixed : peg::if_must<peg::plus<Token<Operator<peg::one<Symbol>>>>, Member> {};
struct Unary : peg::sor<Member, Prefixed<'!'>, Prefixed<'-'>> {};

template <typename Operand, typename Symbols>
struct Chain : peg::list_must<Operand, Token<Operator<Symbols>>> {};
struct Relations : peg::sor<peg::seq<peg::one<'<', '>', '=', '!'>, peg::one<'='>>,
                            peg::one<'<', '>'>, peg::keyword<'i', 'n'>> {};
struct Product : Chain<Unary, peg::one<'*', '/', '%'>> {};
struct Sum : Chain<Product, peg::one<'+', '-'>> {};
struct Relation : Chain<Sum, Relations> {};
struct And : Chain<Relation, peg::two<'&'>> {};
struct Or : Chain<And, peg::two<'|'>> {};
struct Conditional : peg::seq<Or, peg::opt_must<Sign<'?'>, Or, Sign<':'>, Nested>> {};

struct Whole : peg::must<Gap, Nested, peg::eof> {};

}  // namespace berth::cel::grammar
