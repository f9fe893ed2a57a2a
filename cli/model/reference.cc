#include "cli/model/reference.h"

#include <algorithm>

#include "base/text.h"

namespace berth::cli {

Result<Reference> ParseReference(std::string_view text, std::span<const KindWithAlias> kinds) {
  const std::vector<std::string_view> parts = Split(text, '/');
  if (parts.size() != 2 || parts[1].empty()) {
    return Fail("{} must be KIND/NAME, such as {}/web", Quote(text), kinds[0].short_name);
  }
  if (const auto rule = api::CheckDnsSubdomain(parts[1]))
    return Fail("the name {} {}", Quote(parts[1]), *rule);
  const std::string_view spelling =
      parts[0] == "po" ? "pod" : Split(parts[0], '.')[0];  // Without its group.
  const auto is_spelt = [&](std::string_view name) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(spelling, name, {}, lower, lower);
  };
  std::vector<std::string_view> known;
  for (const auto& [kind, short_name] : kinds) {
    if (is_spelt(kind.name) || is_spelt(kind.plural) || is_spelt(short_name)) {
      return Reference{kind, std::string(parts[1])};
    }
    known.push_back(short_name);
  }
  return Fail("the kind {} is not supported here: {}", Quote(parts[0]), Suggest(spelling, known));
}

}  // namespace berth::cli
