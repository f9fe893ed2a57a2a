#include "controllers/offer/peer_connection.h"

#include <tuple>

#include <spdlog/spdlog.h>

#include "api/time.h"

namespace berth::offer {
namespace {

constexpr Duration kRenewalRetryInterval = std::chrono::seconds(10);

bool SameButForTheToken(const kube::ClientConfig& a, const kube::ClientConfig& b) {
  const auto rest = [](const kube::ClientConfig& it) {
    return std::tie(it.endpoint.url, it.endpoint.authorities, it.endpoint.server_name, it.ns,
                    it.user.certificate);
  };
  return rest(a) == rest(b);
}

// Never a token that is meant for another server.
kube::Task<std::string> StoredTokenFor(kube::ClientConfig in_use, kube::Client* home,
                                       api::Offer::Reference secret, kube::Loopback loopback) {
  const Result<std::string> kubeconfig = co_await ReadPeerKubeconfig(home, secret);
  if (!kubeconfig) co_return "";
  const Result<kube::ClientConfig> stored = kube::ParsePeerKubeconfig(*kubeconfig, loopback);
  co_return stored&& SameButForTheToken(*stored, in_use) ? stored->user.token : "";
}

}  // namespace

Result<> PeerConnection::Adopt(PeerSecret stored, const Connector& connect) {
  const bool unchanged = client_ && stored.kubeconfig == stored_.kubeconfig;
  stored_ = std::move(stored);
  if (unchanged) return {};
  std::shared_ptr<kube::Client> old = std::exchange(client_, nullptr);
  token_.reset();
  renewal_failure_.clear();
  next_attempt_ = Time();
  const Result<kube::ClientConfig> config =
      kube::ParsePeerKubeconfig(stored_.kubeconfig, loopback_);
  if (!config) return Fail(config.error());

  if (old && SameButForTheToken(*config, config_)) {
    client_ = std::move(old);
    client_->SetToken(config->user.token);
  } else {
    Result<std::unique_ptr<kube::Client>> made = connect(*config);
    if (!made) return Fail(made.error());
    client_ = std::move(*made);
    client_->FenceWith(home_);
    // A rotation revokes the old token before the Secret is next read, which must fail no pod.
    client_->OnRefusal([in_use = *config, home = &home_, secret = secret_, loopback = loopback_] {
      return StoredTokenFor(in_use, home, secret, loopback);
    });
  }
  config_ = *config;
  token_ = TokenInKubeconfig(stored_.kubeconfig);
  return {};
}

kube::Task<> PeerConnection::RenewIfDue() {
  if (!token_ || Now() < std::max(token_->renew_at, next_attempt_)) co_return;
  const Result<> renewed = co_await Renew();
  if (renewed) {
    renewal_failure_.clear();
    spdlog::info("Secret {}/{}: renewed the token until {}", secret_.ns, secret_.name,
                 api::FormatTime(token_->expires_at));
    co_return;
  }
  next_attempt_ = Now() + kRenewalRetryInterval;
  const std::string failure =
      fmt::format("The token is valid until {}, and could not be renewed: {}",
                  api::FormatTime(token_->expires_at), renewed.error().message);
  if (std::exchange(renewal_failure_, failure) != failure) {
    spdlog::warn("Secret {}/{}: {}", secret_.ns, secret_.name, failure);
  }
}

// Failures give only a status: either cluster's reply could repeat the token.
kube::Task<Result<>> PeerConnection::Renew() {
  const auto failure = [](const char* who, const Error& error) {
    if (error.code == 0) return Fail("{} got no answer", who);
    return Fail("{} got HTTP status {}", who, error.code);
  };
  const TokenOrder order = token_->order;
  const Time asked = Now();
  const Result<std::string> reply = co_await client_->Create(order.Target(), order.Body());
  if (!reply) co_return failure("the request to the peer", reply.error());
  const Result<PeerToken> token = TokenInReply(*reply, order, asked);
  if (!token) co_return Fail(token.error());

  // Stored first, or a restart would find only a token that has expired meanwhile.
  const PeerSecret next{KubeconfigWith(config_, *token), stored_.version};
  const Result<PeerSecret> stored = co_await WritePeerSecret(&home_, secret_, next);
  if (!stored) co_return failure("the write of the Secret", stored.error());
  stored_ = *stored;
  token_ = *token;
  client_->SetToken(token->text);
  co_return Result<>();
}

std::string PeerConnection::AdviceOnRejection() const {
  if (!token_) return "";
  const std::string fate =
      TokenHasExpired() ? "expired at " + api::FormatTime(token_->expires_at) : "has been revoked";
  return fmt::format(
      ", as the token {}. To issue a new one, run: berth peer --rotate --consumer-id {} "
      "--provider-id {} --consumer CONTEXT --provider CONTEXT",
      fate, token_->order.consumer_id, token_->order.provider_id);
}

}  // namespace berth::offer
