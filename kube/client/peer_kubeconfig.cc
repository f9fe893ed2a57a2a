#include "kube/client/peer_kubeconfig.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "api/meta.h"
#include "kube/client/kubeconfig_file.h"

namespace berth::kube {
namespace {

constexpr size_t kMaxPeerKubeconfigBytes = 256 << 10;
constexpr HttpLimits kPeerLimits{.timeout = std::chrono::seconds(10), .max_bytes = 16 << 20};
constexpr size_t kPeerPageSize = 50;             // Leaves each pod of a page over 300 KB.
constexpr size_t kMostItemsFromAPeer = 150'000;  // The most pods that Kubernetes supports.

// Link-local, multicast and reserved ranges, and the metadata services that lie outside them.
constexpr std::array<std::string_view, 7> kNeverPeers = {
    "169.254.0.0/16", "fe80::/10",     "64:ff9b::a9fe:0/112", "224.0.0.0/3",
    "ff00::/8",       "fd00:ec2::/32", "100.100.100.200/32"};

Result<> CheckPeerAddress(const IpAddress& address, Loopback loopback) {
  if (address.IsLoopback() && loopback == Loopback::kDeny) {
    return Fail("{} is a loopback address, which needs --allow-loopback-peers", address.ToString());
  }
  if (std::ranges::any_of(kNeverPeers,
                          [&](std::string_view range) { return address.IsIn(range); })) {
    return Fail("{} is a link-local, multicast or metadata address", address.ToString());
  }
  return {};
}

// An allow-list, so that a field which kubectl gains later is refused too.
Result<> CheckOnly(codec::Value entry, std::initializer_list<std::string_view> allowed) {
  for (const auto& [key, value] : entry.Fields()) {
    const std::string json = value.Json();
    const bool unset = json == "null" || json == "false" || json == R"("")";
    if (!unset && std::ranges::find(allowed, key) == allowed.end()) {
      return FailAt(value,
                    "is not allowed in a peer's kubeconfig, which may hold only an https server, "
                    "an inline certificate authority and inline credentials");
    }
  }
  return {};
}

Result<Endpoint> DecodePeerCluster(codec::Value cluster, Loopback loopback) {
  const Result<> allowed =
      CheckOnly(cluster, {"server", "certificate-authority-data", "tls-server-name",
                          "disable-compression", "extensions"});
  if (!allowed) return Fail(allowed.error());

  const codec::Value server = cluster["server"];
  if (!server.View().starts_with("https://")) return FailAt(server, "must start with https://");
  Result<Url> url = Url::Parse(server.View());
  if (!url) return FailAt(server, url.error().message);
  if (!url->user_info.empty()) return FailAt(server, "must not hold a user name or password");

  const codec::Value data = cluster["certificate-authority-data"];
  Result<std::string> authorities = InlineData(data);
  if (!authorities) return Fail(authorities.error());
  if (authorities->empty()) return FailAt(data, "is required");

  const codec::Value name = cluster["tls-server-name"];
  if (!name.View().empty() && api::CheckDnsSubdomain(name.View()) &&
      !IpAddress::Parse(name.View())) {
    return FailAt(name, "must be a DNS name or an IP address");
  }
  return Endpoint{
      .url = std::move(*url),
      .authorities = std::move(*authorities),
      .server_name = name.String(),
      .check_address = [loopback](const IpAddress& ip) { return CheckPeerAddress(ip, loopback); }};
}

Result<UserConfig> DecodePeerUser(codec::Value user) {
  const Result<> allowed =
      CheckOnly(user, {"token", "client-certificate-data", "client-key-data", "extensions"});
  if (!allowed) return Fail(allowed.error());
  Result<std::string> certificate = InlineData(user["client-certificate-data"]);
  if (!certificate) return Fail(certificate.error());
  Result<std::string> key = InlineData(user["client-key-data"]);
  if (!key) return Fail(key.error());
  if (user["token"].View().empty() && (certificate->empty() || key->empty())) {
    return FailAt(user, "needs a token, or client-certificate-data and client-key-data");
  }
  return UserConfig{.token = user["token"].String(),
                    .certificate = {std::move(*certificate), std::move(*key)}};
}

Result<ClientConfig> DecodePeer(const KubeconfigFile& file, Loopback loopback) {
  const std::optional<codec::Value> context = file.Find("context", file.current_context());
  if (!context) return Fail("current-context: must name one of the contexts");
  const std::optional<codec::Value> cluster = file.Find("cluster", (*context)["cluster"].View());
  if (!cluster) return FailAt((*context)["cluster"], "must name one of the clusters");
  const std::optional<codec::Value> user = file.Find("user", (*context)["user"].View());
  if (!user) return FailAt((*context)["user"], "must name one of the users");
  const codec::Value ns = (*context)["namespace"];
  if (const auto broken = api::CheckDnsLabel(ns.View()); broken && !ns.View().empty()) {
    return FailAt(ns, *broken);
  }

  Result<Endpoint> endpoint = DecodePeerCluster(*cluster, loopback);
  if (!endpoint) return Fail(endpoint.error());
  Result<UserConfig> credentials = DecodePeerUser(*user);
  if (!credentials) return Fail(credentials.error());
  return ClientConfig{std::move(*endpoint), std::move(*credentials), ns.String(),
                      kPeerLimits,          kPeerPageSize,           kMostItemsFromAPeer};
}

}  // namespace

Result<ClientConfig> ParsePeerKubeconfig(std::string_view text, Loopback loopback) {
  if (text.size() > kMaxPeerKubeconfigBytes) return Fail("it is larger than 256 KiB");
  const Result<KubeconfigFile> file = KubeconfigFile::Parse(text);
  if (!file) return Fail(file.error());
  Result<ClientConfig> config = DecodePeer(*file, loopback);
  if (const Result<> typed = file->CheckTypes(); !typed) return Fail(typed.error());
  return config;
}

}  // namespace berth::kube
