#include "kube/client/proxy.h"

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "kube/http/ip_address.h"

namespace berth::kube {
namespace {

std::string_view VariableInEitherCase(const api::StringMap& environment, std::string_view name) {
  const std::string_view value = api::Get(environment, name);
  return value.empty() ? api::Get(environment, absl::AsciiStrToLower(std::string(name))) : value;
}

// Whether one entry of NO_PROXY covers the server.
bool Exempts(std::string_view entry, const HostPort& server) {
  if (entry == "*") return true;
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  std::string host = absl::AsciiStrToLower(std::string(entry));
  if (const Result<HostPort> with_port = HostPort::Parse(entry)) {
    if (with_port->port != server.port) return false;
    host = with_port->host;
  }
  if (host.empty()) return false;
  if (const auto ip = IpAddress::Parse(server.host)) {
    return ip->IsIn(host) || ip == IpAddress::Parse(host);
  }
  return server.host == host || server.host.ends_with(host.starts_with('.') ? host : "." + host);
}

}  // namespace

Result<Url> ParseProxyUrl(std::string_view text) {
  if (text.starts_with("socks")) return Fail("SOCKS proxies are not supported: use an HTTP proxy");
  const bool has_scheme = text.find("://") != std::string_view::npos;
  return Url::Parse((has_scheme ? "" : "http://") + std::string(text));
}

Result<std::optional<Url>> ProxyFromEnvironment(const api::StringMap& environment,
                                                const Url& server) {
  const std::string_view variable = server.tls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const std::string_view text = VariableInEitherCase(environment, variable);
  const std::optional<IpAddress> ip = IpAddress::Parse(server.address.host);
  if (text.empty() || server.address.host == "localhost" || (ip && ip->IsLoopback())) {
    return std::nullopt;
  }
  for (const std::string_view entry : Split(VariableInEitherCase(environment, "NO_PROXY"), ',')) {
    if (Exempts(Trim(entry), server.address)) return std::nullopt;
  }
  Result<Url> proxy = ParseProxyUrl(text);
  if (!proxy) return Fail("${}: {}", variable, proxy.error().message);
  return std::move(*proxy);
}

}  // namespace berth::kube
