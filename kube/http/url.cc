#include "kube/http/url.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/text.h"
#include "kube/http/ip_address.h"

namespace berth::kube {

namespace urls = boost::urls;

// Not a URL's authority: brackets may also hold an IPv4 address, as in "[$(POD_IP)]:10250".
Result<HostPort> HostPort::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return Fail("must be HOST:PORT");
  const std::optional<int64_t> port = ParseInteger(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return Fail("the port must be from 0 to 65535");

  std::string host = absl::AsciiStrToLower(std::string(text.substr(0, colon)));
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
    if (!IpAddress::Parse(host)) return Fail("brackets must hold an IPv6 address");
  } else if (!std::ranges::all_of(host, urls::unreserved_chars)) {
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
  const auto uri = urls::parse_uri(text);
  if (!uri || uri->has_query() || uri->has_fragment()) {
    return Fail("must be a URL with no query, fragment, spaces or unescaped characters");
  }

  // Boost 1.81 ends an authority too soon, as in 10.0.0.1.nip.io, and calls the rest a path.
  const std::string_view path = uri->encoded_path();
  const std::string_view overflow = path.substr(0, path.find('/'));
  std::string authority = std::string(uri->encoded_authority()).append(overflow);
  url.path = path.substr(overflow.size());
  while (url.path.ends_with('/')) url.path.pop_back();

  if (const size_t at = authority.rfind('@'); at != std::string::npos) {
    url.user_info = urls::pct_string_view(authority.data(), at).decode();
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

std::string EscapeUrl(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

Result<QueryParameters> ParseQuery(std::string_view query) {
  urls::encoding_opts form;
  form.space_as_plus = true;
  QueryParameters parameters;
  for (const std::string_view parameter : Split(query, '&')) {
    if (parameter.empty()) continue;
    const size_t equals = std::min(parameter.find('='), parameter.size());
    const auto name = urls::make_pct_string_view(parameter.substr(0, equals));
    const auto value =
        urls::make_pct_string_view(parameter.substr(std::min(equals + 1, parameter.size())));
    if (!name || !value) return Fail("the query has a malformed escape");
    parameters.emplace_back(name->decode(form), value->decode(form));
  }
  return parameters;
}

}  // namespace berth::kube
