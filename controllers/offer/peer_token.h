#pragma once

// The tokens that `berth peer` issues. Each expires, and may ask for its successor until then.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"
#include "kube/client/config.h"
#include "kube/client/target.h"

namespace berth::offer {

inline constexpr api::Kind kAccountKind{"v1", "ServiceAccount", "serviceaccounts"};

// Kubernetes issues none shorter.
inline constexpr std::chrono::minutes kShortestTokenLife(10);
inline constexpr std::chrono::days kLongestTokenLife(365);

// What to ask the peer for.
struct TokenOrder {
  std::string ns;
  std::string account;  // Also the name of the Secret beside it, which its tokens are bound to.
  std::chrono::seconds life{};
  std::string consumer_id;  // These two are for telling the admin what to run.
  std::string provider_id;

  kube::Target Target() const { return {kAccountKind, ns, account, "token"}; }
  std::string Body() const;

  bool operator==(const TokenOrder&) const = default;
};

struct PeerToken {
  TokenOrder order;
  std::string text;
  Time renew_at;
  Time expires_at;

  bool operator==(const PeerToken&) const = default;
};

// The token in the peer's reply to `order`, which was sent at `now`. A failure quotes nothing.
Result<PeerToken> TokenInReply(std::string_view reply, const TokenOrder& order, Time now);

// A kubeconfig for the server and namespace of `peer`. It tells how to renew `token` in an
// extension, so whoever replaces the kubeconfig or its token thereby ends the renewals.
std::string KubeconfigWith(const kube::ClientConfig& peer, const PeerToken& token);

// Nothing if the credentials are someone else's to manage.
std::optional<PeerToken> TokenInKubeconfig(std::string_view kubeconfig);

}  // namespace berth::offer
