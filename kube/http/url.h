#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace berth::kube {

struct HostPort {
  std::string host;  // A name or an IP address, without brackets. To a listener, empty means all.
  uint16_t port = 0;

  // "example.com:443", "[::1]:443" or ":443".
  static Result<HostPort> Parse(std::string_view text);
  std::string ToString() const;
  bool operator==(const HostPort&) const = default;
};

// An http or https URL without a query or fragment.
struct Url {
  bool tls = true;
  std::string user_info;  // "user:password", unescaped.
  HostPort address;
  std::string path;  // Escaped, and with no slash at its end.

  // A failure never shows the text, which may hold a password.
  static Result<Url> Parse(std::string_view text);
  std::string ToString() const;  // Without the user info.
  bool operator==(const Url&) const = default;
};

// Makes any text safe as one segment of a path, or as a value in a query.
std::string EscapeUrl(std::string_view text);

// The names and values in a query, in order and unescaped. Fails if an escape is malformed.
using QueryParameters = std::vector<std::pair<std::string, std::string>>;
Result<QueryParameters> ParseQuery(std::string_view query);

}  // namespace berth::kube
