#pragma once

#include <string>

namespace berth {

// A text file's bytes as valid UTF-8, from that or from UTF-16 or UTF-32 in either byte order.
// Byte-order marks go, also those that `cat` leaves at the start of later lines. As in kubectl,
// whatever is no character becomes U+FFFD, so a comment in Latin-1 does no harm.
std::string ToUtf8(std::string bytes);

}  // namespace berth
