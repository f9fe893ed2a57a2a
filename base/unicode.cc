#include "base/unicode.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include <boost/nowide/utf/utf.hpp>

namespace berth {
namespace {

namespace utf = boost::nowide::utf;

template <typename Unit>
std::string Transcode(const std::basic_string<Unit>& units) {
  std::string text;
  text.reserve(units.size());
  for (auto at = units.begin(); at != units.end();) {
    auto next = at;
    const utf::code_point code = utf::utf_traits<Unit>::decode(next, units.end());
    const bool broken = code == utf::illegal || code == utf::incomplete;
    // Only the first unit is at fault: the next may well be the end of the line.
    at = broken ? at + 1 : next;
    if (code == 0xFEFF && (text.empty() || text.back() == '\n')) continue;
    utf::utf_traits<char>::encode(broken ? 0xFFFD : code, std::back_inserter(text));
  }
  return text;
}

template <typename Unit>
std::string TranscodeWide(std::string_view bytes, bool big_endian) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (size_t i = 0; i < units.size() * sizeof(Unit); ++i) {
    const size_t place = big_endian ? sizeof(Unit) - 1 - i % sizeof(Unit) : i % sizeof(Unit);
    units[i / sizeof(Unit)] |= Unit{static_cast<unsigned char>(bytes[i])} << (8 * place);
  }
  return Transcode(units);
}

}  // namespace

// By YAML's rule: a file starts with a byte-order mark, or else with an ASCII character.
std::string ToUtf8(std::string bytes) {
  const auto is_zero = [&](size_t at) { return at < bytes.size() && bytes[at] == '\0'; };
  if (is_zero(0) && is_zero(1)) return TranscodeWide<char32_t>(bytes, true);
  if (is_zero(2) && is_zero(3)) return TranscodeWide<char32_t>(bytes, false);
  if (is_zero(0) || bytes.starts_with("\xFE\xFF")) return TranscodeWide<char16_t>(bytes, true);
  if (is_zero(1) || bytes.starts_with("\xFF\xFE")) return TranscodeWide<char16_t>(bytes, false);
  const bool ascii = std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
  return ascii ? std::move(bytes) : Transcode(bytes);
}

}  // namespace berth
