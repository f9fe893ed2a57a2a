#include "cli/model/reference.h"

#include <algorithm>

#include "base/text.h"

namespace berth::cli {

const KindWithAlias* FindKind(std::string_view spelling, std::span<const KindWithAlias> kinds) {
  spelling = spelling == "po" ? "pod" : Split(spelling, '.')[0];  // Without its group.
  const auto is_spelt = [&](std::string_view name) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(spelling, name, {}, lower, lower);
  };
  const auto found = std::ranges::find_if(kinds, [&](const KindWithAlias& it) {
    return is_spelt(it.kind.name) || is_spelt(it.kind.plural) || is_spelt(it.short_name);
  });
  return found != kinds.end() ? &*found : nullptr;
}

Result<Reference> ParseReference(std::string_view text, std::span<const KindWithAlias> kinds) {
  const std::vector<std::string_view> parts = Split(text, '/');
  if (parts.size() != 2 || parts[1].empty()) {
    return Fail("{} must be KIND/NAME, such as {}/web", Quote(text), kinds[0].short_name);
  }
  if (const auto rule = api::CheckDnsSubdomain(parts[1]))
    return Fail("the name {} {}", Quote(parts[1]), *rule);
  if (const KindWithAlias* it = FindKind(parts[0], kinds)) {
    return Reference{it->kind, std::string(parts[1])};
  }
  std::vector<std::string_view> known;
  std::ranges::transform(kinds, std::back_inserter(known), &KindWithAlias::short_name);
  return Fail("the kind {} is not supported here: {}", Quote(parts[0]),
              Suggest(Split(parts[0], '.')[0], known));
}

}  // namespace berth::cli
