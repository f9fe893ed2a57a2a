#include "controllers/offer/peer_monitor.h"

#include <algorithm>

#include "kube/http/base64.h"

namespace berth::offer {

// All that a connection to a peer depends on, apart from the Secret's content.
struct PeerRoute {
  std::string offer_uid;
  api::Offer::Reference secret;
  std::string permitted_namespace;
  api::OfferPolicy::AllowList<std::string> allowed_servers;

  bool operator==(const PeerRoute&) const = default;
};

namespace {

constexpr api::Kind kSecretKind{"v1", "Secret", "secrets"};
constexpr int kProbesAtOnce = 32;
constexpr Duration kProbeInterval = std::chrono::seconds(5);
constexpr Duration kProbeTimeout = std::chrono::seconds(5);
constexpr Duration kReprobeInterval = std::chrono::seconds(1);

// One lost request must not taint a node.
constexpr int kMissesTolerated = 2;
constexpr std::string_view kUnreachable = "PeerUnreachable";

PeerHealth Unhealthy(std::string_view reason, std::string message) {
  return {.reason = std::string(reason), .message = std::move(message)};
}

// Empty if the Secret has none.
std::string KubeconfigIn(std::string_view secret) {
  codec::Document document;
  const Result<codec::Value> root = document.Parse(secret);
  return root ? kube::DecodeBase64((*root)["data"]["kubeconfig"].View()).value_or("") : "";
}

Result<> CheckAllowedServer(const PeerRoute& route, const kube::IpAddress& address) {
  const auto contains = [&](const std::string& range) { return address.IsIn(range); };
  if (!route.allowed_servers || std::ranges::any_of(*route.allowed_servers, contains)) return {};
  return Fail("{} is not among the OfferPolicy's allowedServers", address.ToString());
}

// Unlike /readyz and /version, this path needs credentials.
kube::Task<> AskForApiVersions(kube::Client* client, Result<std::string>* answer) {
  const kube::Target versions = kube::Target::Raw("/api");
  *answer = co_await client->Get(versions);
}

}  // namespace

struct PeerMonitor::Peer {
  PeerRoute route;
  std::string kubeconfig;  // What `client` was made from.
  std::unique_ptr<kube::Client> client;
  Result<> last_address_check;
  std::optional<PeerHealth> health;
  int misses = 0;
};

PeerMonitor::PeerMonitor(kube::Manager& manager, kube::Loopback loopback, Listener on_change)
    : manager_(manager),
      loopback_(loopback),
      on_change_(std::move(on_change)),
      probes_(manager.loop(), manager.metrics(), "peer", kProbesAtOnce,
              [this](std::string cluster_id) { return Check(std::move(cluster_id)); }) {}

PeerMonitor::~PeerMonitor() = default;

std::optional<PeerHealth> PeerMonitor::Follow(const api::Offer& offer,
                                              const api::OfferPolicy& policy) {
  PeerRoute route{
      .offer_uid = offer.meta.uid,
      .secret = offer.spec.kubeconfig,
      .permitted_namespace = offer.meta.ns.empty() ? manager_.options().ns : offer.meta.ns,
      .allowed_servers = policy.spec.allowed_servers};
  if (route.secret.ns.empty()) route.secret.ns = route.permitted_namespace;

  std::shared_ptr<Peer>& peer = peers_[offer.spec.cluster_id];
  if (!peer || peer->route != route) {
    peer = std::make_shared<Peer>(Peer{.route = std::move(route)});
    probes_.Enqueue(offer.spec.cluster_id);
  }
  return peer->health;
}

kube::Task<Result<kube::Requeue>> PeerMonitor::Check(std::string cluster_id) {
  if (!peers_.contains(cluster_id)) co_return kube::kDone;
  const std::shared_ptr<Peer> peer = peers_.at(cluster_id);
  const Result<PeerHealth> health = co_await Examine(peer.get());
  if (!health) {
    probes_.EnqueueAt(cluster_id, Now() + kProbeInterval);
    co_return Fail(health.error());
  }

  peer->misses = health->reason == kUnreachable ? peer->misses + 1 : 0;
  const bool may_be_ready = !peer->health || peer->health->ready;
  if (may_be_ready && peer->misses > 0 && peer->misses <= kMissesTolerated) {
    co_return Now() + kReprobeInterval;
  }
  // An outage is reported once, however its symptoms vary.
  const bool same_outage = peer->misses > 0 && peer->health && peer->health->reason == kUnreachable;
  if (peer->health != *health && !same_outage) {
    peer->health = *health;
    on_change_(cluster_id);
  }
  co_return Now() + kProbeInterval;
}

// Fails only if our own cluster does, which says nothing about the peer.
kube::Task<Result<PeerHealth>> PeerMonitor::Examine(Peer* peer) {
  const api::Offer::Reference& secret = peer->route.secret;
  if (secret.name.empty()) co_return Unhealthy("KubeconfigMissing", "kubeConfigRef has no name");
  // Berth may read any Secret, so it must not lend that right to the offer's author.
  if (secret.ns != peer->route.permitted_namespace) {
    co_return Unhealthy("KubeconfigRefused", "kubeConfigRef must name a Secret in namespace " +
                                                 peer->route.permitted_namespace);
  }

  const kube::Target target(kSecretKind, secret.ns, secret.name);
  const Result<std::string> found = co_await manager_.client().Get(target);
  if (!found && found.error().code != kube::kNotFound) co_return Fail(found.error());
  const std::string kubeconfig = found ? KubeconfigIn(*found) : "";
  const std::string name = fmt::format("Secret {}/{}", secret.ns, secret.name);
  if (kubeconfig.empty()) {
    peer->client.reset();
    co_return Unhealthy("KubeconfigMissing",
                        name + (found ? " has no key kubeconfig" : " does not exist"));
  }
  if (const Result<> connected = Connect(*peer, kubeconfig); !connected) {
    co_return Unhealthy("KubeconfigRefused", name + ": " + connected.error().message);
  }
  co_return co_await Probe(peer);
}

Result<> PeerMonitor::Connect(Peer& peer, const std::string& kubeconfig) const {
  if (peer.client && peer.kubeconfig == kubeconfig) return {};
  peer.client.reset();
  Result<kube::ClientConfig> config = kube::ParsePeerKubeconfig(kubeconfig, loopback_);
  if (!config) return Fail(config.error());

  kube::AddressCheck& check = config->endpoint.check_address;
  check = [&peer, built_in = std::move(check)](const kube::IpAddress& address) {
    peer.last_address_check =
        built_in(address).and_then([&] { return CheckAllowedServer(peer.route, address); });
    return peer.last_address_check;
  };
  auto client = kube::Client::For(std::move(*config));
  if (!client) return Fail(client.error());
  peer.client = std::move(*client);
  peer.kubeconfig = kubeconfig;
  return {};
}

kube::Task<PeerHealth> PeerMonitor::Probe(Peer* peer) {
  peer->last_address_check = {};
  Result<std::string> answer = Fail("no answer within {}s", Seconds(kProbeTimeout));
  kube::TaskGroup request(manager_.loop());
  request.Spawn(AskForApiVersions(peer->client.get(), &answer));
  co_await request.JoinWithin(kProbeTimeout);

  if (answer) co_return PeerHealth{true, "PeerAnswers", "The peer's API server answers"};
  if (!peer->last_address_check) {
    co_return Unhealthy("ServerNotAllowed", peer->last_address_check.error().message);
  }
  // Never the body of a reply: the offer's author chose the server, and may not be able to read it.
  const auto& [message, code] = answer.error();
  if (code == 0) co_return Unhealthy(kUnreachable, "The peer does not answer: " + message);
  const bool denied = code == kube::kUnauthorized || code == kube::kForbidden;
  co_return Unhealthy(denied ? "CredentialsRejected" : kUnreachable,
                      fmt::format("The peer answers with HTTP status {}", code));
}

}  // namespace berth::offer
