#include "controllers/offer/peer_monitor.h"

#include <algorithm>

#include "api/pod.h"
#include "controllers/offer/peer_connection.h"

namespace berth::offer {

// All that a connection to a peer depends on, apart from the Secret's content.
struct PeerRoute {
  std::string cluster_id;
  std::string offer_uid;
  api::Offer::Reference secret;
  std::string permitted_namespace;
  api::OfferPolicy::AllowList<std::string> allowed_servers;

  bool operator==(const PeerRoute&) const = default;
};

namespace {

constexpr int kProbesAtOnce = 32;
constexpr Duration kProbeInterval = std::chrono::seconds(5);
constexpr Duration kProbeTimeout = std::chrono::seconds(5);
constexpr Duration kReprobeInterval = std::chrono::seconds(1);

// For a kubeconfig that works. Berth may not watch Secrets.
constexpr Duration kRereadInterval = std::chrono::seconds(15);

// One lost request must not taint a node.
constexpr int kMissesTolerated = 2;
constexpr std::string_view kUnreachable = "PeerUnreachable";
constexpr std::string_view kRejected = "CredentialsRejected";
constexpr std::string_view kNoKubeconfig = "KubeconfigMissing";

PeerHealth Unhealthy(std::string_view reason, std::string message) {
  return {.reason = std::string(reason), .message = std::move(message)};
}

Result<> CheckAllowedServer(const PeerRoute& route, const kube::IpAddress& address) {
  const auto contains = [&](const std::string& range) { return address.IsIn(range); };
  if (!route.allowed_servers || std::ranges::any_of(*route.allowed_servers, contains)) return {};
  return Fail("{} is not among the OfferPolicy's allowedServers", address.ToString());
}

// The least that a virtual node needs to be allowed.
kube::Task<> AskForAPod(kube::Client* client, Result<std::string>* answer) {
  const auto pods = kube::Target(api::Pod::kKind, client->config().ns).With("limit", "1");
  *answer = co_await client->Get(pods);
}

kube::Client::Observer CountPeerRequests(kube::Metrics& metrics, const std::string& cluster_id) {
  return [&metrics, tenancy = metrics.Let("peer", cluster_id), cluster_id,
          counters = std::map<int, prometheus::Counter*>()](std::string_view /*method*/,
                                                            int status) mutable {
    prometheus::Counter*& counter = counters[status];
    if (counter == nullptr) {
      counter = &metrics.Counter("berth_peer_requests_total",
                                 "Requests to a peer. Code 0 means no answer.",
                                 {{"peer", cluster_id}, {"code", std::to_string(status)}});
    }
    counter->Increment();
  };
}

}  // namespace

struct PeerMonitor::Peer {
  PeerRoute route;
  PeerConnection connection;
  Time reread_due;                              // In the past unless the connection works.
  std::shared_ptr<kube::Client> probed_client;  // The one that `health` is about.
  std::shared_ptr<Result<>> last_address_check = std::make_shared<Result<>>();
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
      .cluster_id = offer.spec.cluster_id,
      .offer_uid = offer.meta.uid,
      .secret = offer.spec.kubeconfig,
      .permitted_namespace = offer.meta.ns.empty() ? manager_.options().ns : offer.meta.ns,
      .allowed_servers = policy.spec.allowed_servers};
  if (route.secret.ns.empty()) route.secret.ns = route.permitted_namespace;

  std::shared_ptr<Peer>& peer = peers_[offer.spec.cluster_id];
  if (!peer || peer->route != route) {
    peer = std::make_shared<Peer>(Peer{route, {manager_.client(), route.secret, loopback_}});
    probes_.Enqueue(offer.spec.cluster_id);
  }
  return peer->health;
}

std::optional<PeerHealth> PeerMonitor::HealthOf(const std::string& cluster_id) const {
  const auto* peer = api::Find(peers_, cluster_id);
  return peer != nullptr ? (*peer)->health : std::nullopt;
}

PeerMonitor::Link PeerMonitor::LinkTo(const std::string& cluster_id, bool for_teardown) const {
  const auto* peer = api::Find(peers_, cluster_id);
  if (peer == nullptr) return {};
  const std::optional<PeerHealth>& health = (*peer)->health;
  if (!health) return {.probed = false};
  const bool usable = health->ready || (for_teardown && health->reason == kNoKubeconfig);
  return {.client = usable ? (*peer)->probed_client : nullptr};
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
  const std::shared_ptr<kube::Client>& client = peer->connection.client();
  if ((peer->health != *health || peer->probed_client != client) && !same_outage) {
    peer->health = *health;
    peer->probed_client = client;
    on_change_(cluster_id);
  }
  co_return Now() + kProbeInterval;
}

// Fails only if our own cluster does, which says nothing about the peer.
kube::Task<Result<PeerHealth>> PeerMonitor::Examine(Peer* peer) {
  if (Now() < peer->reread_due) {
    const PeerHealth health = co_await Probe(peer);
    if (health.ready) co_return health;
    peer->reread_due = Time();
    // A miss is tolerated. A refusal is not, so first see whether the Secret has newer credentials.
    if (health.reason == kUnreachable) co_return health;
  }
  const Time started = Now();
  const Result<PeerHealth> health = co_await RereadAndProbe(peer);
  if (health && health->ready) {
    peer->reread_due = started + kRereadInterval;
    co_await peer->connection.RenewIfDue();
  }
  co_return health;
}

kube::Task<Result<PeerHealth>> PeerMonitor::RereadAndProbe(Peer* peer) {
  const api::Offer::Reference& secret = peer->route.secret;
  if (secret.name.empty()) co_return Unhealthy(kNoKubeconfig, "kubeConfigRef has no name");
  // Berth may read any Secret, so it must not lend that right to the offer's author.
  if (secret.ns != peer->route.permitted_namespace) {
    co_return Unhealthy("KubeconfigRefused", "kubeConfigRef must name a Secret in namespace " +
                                                 peer->route.permitted_namespace);
  }

  const Result<PeerSecret> stored = co_await ReadPeerSecret(&manager_.client(), secret);
  if (!stored && stored.error().code != kube::kNotFound) co_return Fail(stored.error());
  if (!stored) co_return Unhealthy(kNoKubeconfig, stored.error().message);
  const auto connect = [this, peer](kube::ClientConfig it) {
    return Connect(*peer, std::move(it));
  };
  if (const Result<> connected = peer->connection.Adopt(*stored, connect); !connected) {
    co_return Unhealthy("KubeconfigRefused", fmt::format("Secret {}/{}: {}", secret.ns, secret.name,
                                                         connected.error().message));
  }
  co_return co_await Probe(peer);
}

Result<std::unique_ptr<kube::Client>> PeerMonitor::Connect(const Peer& peer,
                                                           kube::ClientConfig config) {
  if (config.ns.empty()) config.ns = "default";  // As for kubectl.
  kube::AddressCheck& check = config.endpoint.check_address;
  check = [route = peer.route, last = peer.last_address_check,
           built_in = std::move(check)](const kube::IpAddress& address) {
    return *last = built_in(address).and_then([&] { return CheckAllowedServer(route, address); });
  };
  auto client = kube::Client::For(std::move(config));
  if (client) (*client)->Observe(CountPeerRequests(manager_.metrics(), peer.route.cluster_id));
  return client;
}

kube::Task<PeerHealth> PeerMonitor::Probe(Peer* peer) {
  Result<>& address_check = *peer->last_address_check;
  address_check = {};
  Result<std::string> answer = Fail("no answer within {}s", Seconds(kProbeTimeout));
  kube::TaskGroup request(manager_.loop());
  request.Spawn(AskForAPod(peer->connection.client().get(), &answer));
  const bool in_time = co_await request.JoinWithin(kProbeTimeout);
  // We give up before the client would notice, and the watch of twins is probably dead too.
  if (!in_time) peer->connection.client()->DropConnections();

  if (answer) {
    const std::string& failure = peer->connection.renewal_failure();
    co_return PeerHealth{true, "PeerAnswers",
                         "The peer's API server answers" + (failure.empty() ? "" : ". " + failure)};
  }
  if (!address_check) co_return Unhealthy("ServerNotAllowed", address_check.error().message);
  // Never the body of a reply: the offer's author chose the server, and may not be able to read it.
  const auto& [message, code] = answer.error();
  if (code == 0) co_return Unhealthy(kUnreachable, "The peer does not answer: " + message);
  const std::string status = fmt::format("The peer answers with HTTP status {}", code);
  if (code == kube::kUnauthorized) {
    co_return Unhealthy(peer->connection.TokenHasExpired() ? "TokenExpired" : kRejected,
                        status + peer->connection.AdviceOnRejection());
  }
  co_return Unhealthy(code == kube::kForbidden ? kRejected : kUnreachable, status);
}

}  // namespace berth::offer
