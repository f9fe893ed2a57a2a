#include "kube/http/url.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"
#include "kube/http/ip_address.h"

namespace berth::kube {
namespace {

bool IsUnreserved(unsigned char c) {
  return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~';
}

bool IsAllowedInPath(unsigned char c) { return c > ' ' && c < 127 && c != '?' && c != '#'; }

std::string Unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped =
        text.size() >= 3 && text[0] == '%' &&
        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    plain += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return plain;
}

}  // namespace

Result<HostPort> HostPort::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return Fail("must be HOST:PORT");
  const std::optional<int64_t> port = ParseInteger(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return Fail("the port must be from 0 to 65535");

  std::string host(text.substr(0, colon));
  std::ranges::transform(host, host.begin(), [](unsigned char c) { return std::tolower(c); });
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
    if (!IpAddress::Parse(host)) return Fail("brackets must hold an IPv6 address");
  } else if (!std::ranges::all_of(host, IsUnreserved)) {
    return Fail("the host must be a name, an IPv4 address, or an IPv6 address in brackets");
  }
  return HostPort{std::move(host), static_cast<uint16_t>(*port)};
}

std::string HostPort::ToString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return fmt::format("{}:{}", ipv6 ? "[" + host + "]" : host, port);
}

Result<Url> Url::Parse(std::string_view text) {
  Url url{.tls = text.starts_with("https://")};
  if (!url.tls && !text.starts_with("http://")) return Fail("must start with https:// or http://");
  text.remove_prefix(text.find("//") + 2);

  std::string authority(text.substr(0, text.find('/')));
  url.path = text.substr(authority.size());
  while (url.path.ends_with('/')) url.path.pop_back();
  if (!std::ranges::all_of(text, IsAllowedInPath)) {
    return Fail("must have no query, fragment, spaces or unescaped characters");
  }

  if (const size_t at = authority.rfind('@'); at != std::string::npos) {
    url.user_info = Unescape(authority.substr(0, at));
    authority.erase(0, at + 1);
  }
  if (authority.ends_with(']') || authority.find(':') == std::string::npos) {
    authority += url.tls ? ":443" : ":80";
  }
  Result<HostPort> address = HostPort::Parse(authority);
  if (!address) return Fail(address.error());
  if (address->host.empty()) return Fail("must name a host");
  url.address = std::move(*address);
  return url;
}

std::string Url::ToString() const {
  return fmt::format("{}://{}{}", tls ? "https" : "http", address.ToString(), path);
}

std::string EscapeUrl(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (IsUnreserved(c)) {
      escaped += c;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return escaped;
}

}  // namespace berth::kube
