#include "cli/peer_account.h"

#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "api/offloading.h"
#include "base/text.h"
#include "cli/peer_policies.h"

namespace berth::cli {
namespace {

constexpr std::chrono::hours kDefaultTokenLife(24);

// This Role is also the record of which account is the present one, and of its tokens' life.
constexpr const char* kRenewalRole = "berth-peer-renewal";
constexpr const char* kTokenLifeKey = "berth.dev/token-seconds";

// On the Secrets that hold the tokens of kEverlastingAccount.
constexpr const char* kEverlastingTokenLabel = "berth.dev/peer-token";

std::string NewAccountName() {
  return fmt::format("{}{:08x}", kPeerAccountPrefix, std::random_device()());
}

Result<std::vector<std::string>> NamesIn(Cluster& cluster, const kube::Target& collection) {
  std::vector<std::string> names;
  const auto keep = [&](codec::Value it) { names.push_back(it["metadata"]["name"].String()); };
  return cluster.ForEach(collection, keep).map([&] { return names; });
}

}  // namespace

PeerAccount::PeerAccount(Cluster& cluster, const PeeringNames& names, std::string account_namespace,
                         std::string rights_namespace)
    : cluster_(cluster),
      rights_namespace_(std::move(rights_namespace)),
      order_{.ns = std::move(account_namespace),
             .consumer_id = names.consumer,
             .provider_id = names.provider} {}

PeerAccount PeerAccount::AtProvider(Cluster& provider, const PeeringNames& names) {
  return {provider, names, names.AccessNamespace(), names.TwinNamespace()};
}

PeerAccount PeerAccount::AtConsumer(Cluster& consumer, const PeeringNames& names) {
  return {consumer, names, names.OfferNamespace(), names.OfferNamespace()};
}

Result<> PeerAccount::Prepare(bool rotate, std::optional<Duration> life) {
  std::string present;
  std::chrono::seconds present_life = kDefaultTokenLife;
  Result<> done = ReadIfAny(cluster_, {kRoleKind, order_.ns, kRenewalRole}, [&](codec::Value role) {
    for (const codec::Value rule : role["rules"].Items()) {
      for (const std::string& name : rule["resourceNames"].Strings()) present = name;
    }
    const auto seconds = ParseInteger(role["metadata"]["annotations"][kTokenLifeKey].View());
    if (seconds) present_life = std::chrono::seconds(*seconds);
  });
  bool exists = false;
  if (done && present.starts_with(kPeerAccountPrefix)) {
    done = ReadIfAny(cluster_, {offer::kAccountKind, order_.ns, present},
                     [&](codec::Value /*account*/) { exists = true; });
  }
  if (!done) return done;

  order_.life = life ? std::chrono::floor<std::chrono::seconds>(*life) : present_life;
  order_.account = exists && !rotate && order_.life >= present_life ? present : NewAccountName();
  PeeringObjects objects = TokenPolicy(order_.ns, order_.life);
  objects.push_back(Labelled(offer::kAccountKind, order_.ns, order_.account, {}));
  objects.push_back(Labelled(api::kSecretKind, order_.ns, order_.account, {}));
  return ApplyAll(cluster_, objects);
}

Result<std::string> PeerAccount::Admit(const std::string& server, Duration patience) {
  Result<> done = AwaitPolicy(patience);
  if (done) done = GrantRights();
  if (!done) return Fail(done.error());
  const Result<kube::Endpoint> endpoint = EndpointAt(server);
  if (!endpoint) return Fail(endpoint.error());
  return Issue(patience).map([&](const offer::PeerToken& token) {
    return offer::KubeconfigWith({.endpoint = *endpoint, .ns = rights_namespace_}, token);
  });
}

// An API server takes a moment to load a policy. It loads them in order, so this one stands for
// those that were applied before it.
Result<> PeerAccount::AwaitPolicy(Duration patience) {
  offer::TokenOrder too_long = order_;
  too_long.life += std::chrono::seconds(1);
  const auto refused = [&]() -> Result<bool> {
    const Result<std::string> reply = cluster_.Post(too_long.Target(), too_long.Body());
    if (!reply && !IsPolicysRefusal(reply.error())) return Fail(reply.error());
    return !reply;
  };
  return cluster_.Await(refused, patience,
                        fmt::format("the ValidatingAdmissionPolicy {} has no effect: is that "
                                    "admission plugin off?",
                                    TokenPolicyName(order_.ns)));
}

// An account that is being replaced can renew no more, but works until its successor is in use.
Result<> PeerAccount::GrantRights() {
  const AccountName account{order_.ns, order_.account};
  std::set<AccountName> accounts = {account};
  Result<> read =
      ReadIfAny(cluster_, {kRoleBindingKind, rights_namespace_, kPeerRole}, [&](codec::Value it) {
        for (const codec::Value subject : it["subjects"].Items()) {
          if (subject["kind"].View() != offer::kAccountKind.name) continue;
          accounts.insert({subject["namespace"].String(), subject["name"].String()});
        }
      });
  if (!read) return read;
  replaces_another_ = accounts.size() > 1;

  nlohmann::json renewal;
  renewal["metadata"]["annotations"][kTokenLifeKey] = std::to_string(order_.life.count());
  renewal["rules"][0] = Rule("", {"serviceaccounts/token"}, {"create"}, {order_.account});
  // The binding goes first, or the old account could ask for the new one's tokens.
  return ApplyAll(cluster_,
                  {RoleBinding(order_.ns, kRenewalRole, {account}),
                   Labelled(kRoleKind, order_.ns, kRenewalRole, renewal),
                   RoleBinding(rights_namespace_, kPeerRole, {accounts.begin(), accounts.end()})});
}

// For a moment the policy may still be that of a shorter life.
Result<offer::PeerToken> PeerAccount::Issue(Duration patience) {
  Result<std::string> reply;
  const auto answered = [&]() -> Result<bool> {
    reply = cluster_.Post(order_.Target(), order_.Body());
    return reply || !IsPolicysRefusal(reply.error());
  };
  (void)cluster_.Await(answered, patience, "");  // The last reply says more.
  return reply.and_then([&](const auto& it) { return offer::TokenInReply(it, order_, Now()); });
}

Result<kube::Endpoint> PeerAccount::EndpointAt(const std::string& server) {
  const kube::Endpoint& ours = cluster_.config().endpoint;
  kube::Endpoint theirs{ours.url, ours.authorities, ours.server_name};
  if (!server.empty()) theirs.url = kube::Url::Parse(server).value();  // The flag was checked.
  if (!theirs.authorities.empty()) return theirs;
  return cluster_
      .Read({api::kConfigMapKind, "kube-system", "kube-root-ca.crt"},
            [&](codec::Value it) { theirs.authorities = it["data"]["ca.crt"].String(); })
      .map([&] { return theirs; });
}

Result<> PeerAccount::RevokeOthers() {
  return ApplyAll(cluster_,
                  {RoleBinding(rights_namespace_, kPeerRole, {{order_.ns, order_.account}})})
      .and_then([&] { return DeleteAccountsBut(order_.account); });
}

Result<> PeerAccount::RevokeAll() {
  Result<> done = cluster_.Delete({kRoleBindingKind, order_.ns, kRenewalRole});
  if (done) done = cluster_.Delete({kRoleBindingKind, rights_namespace_, kPeerRole});
  if (done) done = DeleteAccountsBut("");
  return done;
}

Result<> PeerAccount::DeleteAccountsBut(const std::string& kept) {
  const auto accounts = NamesIn(cluster_, {offer::kAccountKind, order_.ns});
  if (!accounts) return Fail(accounts.error());
  const auto old_tokens = NamesIn(cluster_, kube::Target(api::kSecretKind, rights_namespace_)
                                                .With("labelSelector", kEverlastingTokenLabel));
  if (!old_tokens) return Fail(old_tokens.error());

  Result<> done = cluster_.Delete({offer::kAccountKind, rights_namespace_, kEverlastingAccount});
  for (const std::string& name : *old_tokens) {
    if (done) done = cluster_.Delete({api::kSecretKind, rights_namespace_, name});
  }
  for (const std::string& name : *accounts) {
    if (name == kept || !name.starts_with(kPeerAccountPrefix)) continue;
    if (done) done = cluster_.Delete({api::kSecretKind, order_.ns, name});
    if (done) done = cluster_.Delete({offer::kAccountKind, order_.ns, name});
  }
  return done;
}

bool PeerAccount::IsPolicysRefusal(const Error& error) const {
  return error.code == kube::kForbidden &&
         error.message.find(TokenPolicyName(order_.ns)) != std::string::npos;
}

}  // namespace berth::cli
