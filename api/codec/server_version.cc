#include "api/codec/server_version.h"

#include "base/text.h"

namespace berth::codec {
namespace {

// Managed clusters add to a number, as in "33+".
std::optional<int64_t> LeadingNumber(std::string_view text) {
  return ParseInteger(text.substr(0, text.find_first_not_of("0123456789")));
}

}  // namespace

template <>
api::ServerVersion Decode(Value object) {
  const std::string text = object["gitVersion"].String();
  std::optional<int64_t> major = LeadingNumber(object["major"].View());
  std::optional<int64_t> minor = LeadingNumber(object["minor"].View());
  // Some builds leave those two empty.
  if (const auto parts = Split(text, '.'); !minor && text.starts_with('v') && parts.size() > 1) {
    major = LeadingNumber(parts[0].substr(1));
    minor = LeadingNumber(parts[1]);
  }
  if (!major || !minor) return {.text = text};
  return {*major, *minor, text};
}

}  // namespace berth::codec
