#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

// Keeps empty pieces, so an empty text gives one.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& pieces, std::string_view separator);
std::string_view Trim(std::string_view text);

// A whole base-10 number with an optional sign, and nothing else.
std::optional<int64_t> ParseInteger(std::string_view text);

// At most `max_bytes`, cut between UTF-8 characters.
std::string_view Truncate(std::string_view text, size_t max_bytes);

// Escapes control characters, so that users' text can't drive a terminal or forge a log line.
std::string Printable(std::string_view text);

// Printable, shortened if long, and in double quotes: how a message shows a user's value.
std::string Quote(std::string_view text);

// Ten hexadecimal digits that are the same in every release, for use in names. Not for security.
std::string ShortHash(std::string_view text);

// `did you mean "X"?` if `name` is a near miss of a known name, else the list of known names.
std::string Suggest(std::string_view name, const std::vector<std::string_view>& known);

}  // namespace berth
