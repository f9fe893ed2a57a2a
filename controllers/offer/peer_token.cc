#include "controllers/offer/peer_token.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "api/time.h"
#include "kube/client/kubeconfig_file.h"
#include "kube/http/base64.h"

namespace berth::offer {
namespace {

constexpr const char* kRenewalExtension = "berth.dev/renewal";
constexpr size_t kLongestToken = 16 << 10;

// So that a peer can't keep us renewing.
constexpr std::chrono::seconds kShortestGrant(90);

bool FitsInAHeader(std::string_view token) {
  return !token.empty() && token.size() <= kLongestToken &&
         std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
}

std::optional<PeerToken> DecodeRenewal(codec::Value renewal, std::string text) {
  const std::optional<Time> renew_at = renewal["renewAt"].Time();
  const std::optional<Time> expires_at = renewal["expiresAt"].Time();
  const TokenOrder order{.ns = renewal["namespace"].String(),
                         .account = renewal["account"].String(),
                         .life = std::chrono::seconds(renewal["lifeSeconds"].Integer()),
                         .consumer_id = renewal["consumerId"].String(),
                         .provider_id = renewal["providerId"].String()};
  for (const std::string& name : {order.ns, order.account, order.consumer_id, order.provider_id}) {
    if (api::CheckDnsLabel(name)) return std::nullopt;
  }
  if (!renew_at || !expires_at || order.life < kShortestTokenLife ||
      order.life > kLongestTokenLife || renewal["tokenDigest"].View() != api::Digest(text)) {
    return std::nullopt;
  }
  return PeerToken{order, std::move(text), *renew_at, *expires_at};
}

}  // namespace

std::string TokenOrder::Body() const {
  nlohmann::json request = {{"apiVersion", "authentication.k8s.io/v1"}, {"kind", "TokenRequest"}};
  request["spec"] = {
      {"expirationSeconds", life.count()},
      {"boundObjectRef", {{"apiVersion", "v1"}, {"kind", "Secret"}, {"name", account}}}};
  return codec::Dump(request);
}

Result<PeerToken> TokenInReply(std::string_view reply, const TokenOrder& order, Time now) {
  codec::Document document;
  const Result<codec::Value> request = document.Parse(reply);
  if (!request) return Fail("the reply is not JSON");
  const std::string text = (*request)["status"]["token"].String();
  const std::optional<Time> expiry = (*request)["status"]["expirationTimestamp"].Time();
  if (!FitsInAHeader(text) || !expiry) return Fail("the reply holds no token that expires");

  // A server may grant less than it was asked for, and its clock may differ from ours.
  const Time issued = (*request)["metadata"]["creationTimestamp"].Time().value_or(now);
  const Duration granted = std::clamp<Duration>(*expiry - issued, kShortestGrant, order.life);
  // The other two thirds are how long either side may be away.
  return PeerToken{order, text, std::chrono::floor<std::chrono::seconds>(now + granted / 3),
                   std::chrono::floor<std::chrono::seconds>(now + granted)};
}

std::string KubeconfigWith(const kube::ClientConfig& peer, const PeerToken& token) {
  using Json = nlohmann::json;
  Json cluster = {{"server", peer.endpoint.url.ToString()},
                  {"certificate-authority-data", kube::EncodeBase64(peer.endpoint.authorities)}};
  if (!peer.endpoint.server_name.empty()) cluster["tls-server-name"] = peer.endpoint.server_name;
  const Json renewal = {{"namespace", token.order.ns},
                        {"account", token.order.account},
                        {"lifeSeconds", token.order.life.count()},
                        {"consumerId", token.order.consumer_id},
                        {"providerId", token.order.provider_id},
                        {"tokenDigest", api::Digest(token.text)},
                        {"renewAt", api::FormatTime(token.renew_at)},
                        {"expiresAt", api::FormatTime(token.expires_at)}};
  Json user = {{"token", token.text}};
  user["extensions"][0] = {{"name", kRenewalExtension}, {"extension", renewal}};

  Json kubeconfig = {{"apiVersion", "v1"}, {"kind", "Config"}, {"current-context", "peer"}};
  kubeconfig["clusters"][0] = {{"name", "peer"}, {"cluster", cluster}};
  kubeconfig["users"][0] = {{"name", "peer"}, {"user", user}};
  kubeconfig["contexts"][0] = {
      {"name", "peer"},
      {"context", {{"cluster", "peer"}, {"user", "peer"}, {"namespace", peer.ns}}}};
  return codec::Dump(kubeconfig);
}

std::optional<PeerToken> TokenInKubeconfig(std::string_view kubeconfig) {
  const Result<kube::KubeconfigFile> file = kube::KubeconfigFile::Parse(kubeconfig);
  if (!file) return std::nullopt;
  const std::optional<codec::Value> context = file->Find("context", file->current_context());
  if (!context) return std::nullopt;
  const std::optional<codec::Value> user = file->Find("user", (*context)["user"].View());
  if (!user) return std::nullopt;
  for (const codec::Value entry : (*user)["extensions"].Items()) {
    if (entry["name"].View() == kRenewalExtension) {
      return DecodeRenewal(entry["extension"], (*user)["token"].String());
    }
  }
  return std::nullopt;
}

}  // namespace berth::offer
