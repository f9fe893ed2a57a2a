// Peers' tokens: how they are renewed, what bounds them, and how they end.

#include <iostream>
#include <thread>

#include <nlohmann/json.hpp>

#include "api/offloading.h"
#include "api/time.h"
#include "base/file.h"
#include "base/text.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Ne;
using testing::Not;
using testing::StartsWith;

// The kubeconfig in one side's Secret.
struct StoredToken {
  nlohmann::json User() const {
    return nlohmann::json::parse(holder.Kubeconfig(secret))["users"][0]["user"];
  }
  std::string Text() const { return User()["token"]; }
  std::string Renewal(const char* field) const {
    return User()["extensions"][0]["extension"][field];
  }

  void Edit(const std::function<void(nlohmann::json& user)>& edit) const {
    nlohmann::json kubeconfig = nlohmann::json::parse(holder.Kubeconfig(secret));
    edit(kubeconfig["users"][0]["user"]);
    const nlohmann::json patch = {{"stringData", {{"kubeconfig", kubeconfig.dump()}}}};
    holder({"patch", "secret/" + secret, "--patch=" + patch.dump()});
  }

  // As it would be a third into its life.
  void MakeDue() const {
    Edit(
        [](auto& user) { user["extensions"][0]["extension"]["renewAt"] = api::FormatTime(Now()); });
  }

  // No token expires in under ten minutes. The API server answers a spoilt one in the same way.
  void MakeExpired() const {
    Edit([](nlohmann::json& user) {
      const std::string spoilt = user["token"].get<std::string>() + "spoilt";
      user["token"] = spoilt;
      user["extensions"][0]["extension"].update(
          {{"tokenDigest", api::Digest(spoilt)}, {"expiresAt", "2020-01-01T00:00:00Z"}});
    });
  }

  Admin holder;
  std::string secret;
};

class Tokens : public OffloadTest {
 protected:
  // A new price has the provider turn to the consumer at once.
  void ChangePrice(int price) const {
    provider({"patch", share, "--type=merge",
              fmt::format(R"(--patch={{"spec": {{"prices": {{"cpu": "{}"}}}}}})", price)});
  }

  static std::string AskForToken(const Admin& user, const StoredToken& own, lab::Arguments flags) {
    flags.insert(flags.begin(), {"create", "token", own.Renewal("account")});
    const std::string reply = user.In(own.Renewal("namespace")).Try(flags);
    return reply.starts_with("<") ? reply : "granted";
  }

  const std::string share = "share/home-on-" + id;
  const StoredToken consumers{offers, id};
  const StoredToken providers{provider.In("berth-system"), "home-on-" + id};
};

TEST_F(Tokens, BothSidesStoreARenewedTokenAndGoOnWithItAfterARestart) {
  Peer({"--percentage=100", "--token-life=10m"});
  const std::string ready_since = R"({..conditions[?(@.type=="Ready")].lastTransitionTime})";
  const std::string was_ready_since = home.Get("node/" + node, ready_since);
  const std::string first_of_consumer = consumers.Text();
  const std::string first_of_provider = providers.Text();
  consumers.MakeDue();
  providers.MakeDue();
  RunPod("before");
  const std::string twin = provider.Get(TwinOf("before"), "{.metadata.uid}");
  ChangePrice(1);
  ASSERT_EVENTUALLY(providers.Text(), Ne(first_of_provider));
  ASSERT_EVENTUALLY(consumers.Text(), Ne(first_of_consumer));
  const std::string second_of_consumer = consumers.Text();
  const std::string second_of_provider = providers.Text();
  std::string shown = home.Get("node/" + node, "{}") + provider.Get(share, "{}");
  for (const lab::Site* site : {&home_site(), &provider_site()}) {
    shown += ReadFile(site->berth->log()).value();
  }
  EXPECT_THAT(shown, AllOf(HasSubstr("renewed the token"), Not(HasSubstr(second_of_consumer)),
                           Not(HasSubstr(second_of_provider))));

  // Only the stored tokens can earn the third ones.
  KillBerth(home_site());
  KillBerth(provider_site());
  consumers.MakeDue();
  providers.MakeDue();
  StartBerth(home_site());
  StartBerth(provider_site());
  EXPECT_EVENTUALLY(consumers.Text(), Ne(second_of_consumer));
  EXPECT_EVENTUALLY(providers.Text(), Ne(second_of_provider));
  RunPod("after");
  ChangePrice(2);
  EXPECT_EVENTUALLY(offers.Get("offer/" + id, "{.spec.prices.cpu}"), "2");
  EXPECT_EQ(provider.Get(TwinOf("before"), "{.metadata.uid}"), twin);
  EXPECT_EQ(home.Get("node/" + node, ready_since), was_ready_since);
}

// Takes 22 minutes, as it edits no token.
TEST_F(Tokens, DISABLED_TenMinuteOnesOutliveRestartsButNotALongAbsence) {
  const auto await = [](const char* what, const std::function<bool()>& condition) {
    const auto rarely = [&] {
      std::this_thread::sleep_for(std::chrono::seconds(2));
      return condition();
    };
    EXPECT_TRUE(lab::WaitUntil(rarely, std::chrono::minutes(13))) << what;
    std::cout << api::FormatTime(Now()) << " " << what << "\n" << std::flush;
  };
  const auto await_renewals = [&] {
    const std::string of_consumer = consumers.Text();
    const std::string of_provider = providers.Text();
    await("both tokens are renewed",
          [&] { return consumers.Text() != of_consumer && providers.Text() != of_provider; });
  };
  const auto await_expiry = [&](const Admin& user) {
    await("a token has expired",
          [&] { return user.Try({"auth", "whoami"}).find("Unauthorized") != std::string::npos; });
  };
  Peer({"--percentage=100", "--token-life=10m"});
  RunPod("before", "tolerations: [{operator: Exists, effect: NoExecute}]");
  const std::string ready_since = R"({..conditions[?(@.type=="Ready")].lastTransitionTime})";
  const std::string was_ready_since = home.Get("node/" + node, ready_since);
  const std::string twin = provider.Get(TwinOf("before"), "{.metadata.uid}");
  const Admin first = Guest();
  await_renewals();
  RestartBerth(home_site());
  await_renewals();
  RestartBerth(provider_site());
  await_renewals();
  await_expiry(first);
  RunPod("after");
  ChangePrice(1);
  EXPECT_EVENTUALLY(offers.Get("offer/" + id, "{.spec.prices.cpu}"), "1");
  EXPECT_EQ(home.Get("node/" + node, ready_since), was_ready_since);

  KillBerth(home_site());
  await_expiry(Guest());
  EXPECT_NE(home.Get("pod/after", "{.metadata.deletionTimestamp}"), "")
      << "Kubernetes evicts a pod from a silent node, unless it tolerates that";
  StartBerth(home_site());
  EXPECT_EVENTUALLY(offers.Condition("offer/" + id, "Ready"),
                    AllOf(StartsWith("False TokenExpired"), HasSubstr("berth peer --rotate")));
  std::cout << offers.Condition("offer/" + id, "Ready") << "\n" << std::flush;
  Peer({"--rotate"});
  EXPECT_EQ(provider.Get(TwinOf("before"), "{.metadata.uid}"), twin);
}

TEST_F(Tokens, NeitherSideCanGetALongerOrUnboundOne) {
  Peer({"--token-life=1h"});
  for (const auto& [user, own] : {std::pair(Guest(), consumers), {Author(), providers}}) {
    const std::string kind = "--bound-object-kind=Secret";
    const std::string name = "--bound-object-name=" + own.Renewal("account");
    EXPECT_EQ(AskForToken(user, own, {"--duration=1h", kind, name}), "granted");
    EXPECT_THAT(AskForToken(user, own, {"--duration=61m", kind, name}),
                HasSubstr("at most 3600 seconds"));
    EXPECT_THAT(AskForToken(user, own, {"--duration=1h"}), HasSubstr("must be bound"));
    EXPECT_THAT(AskForToken(user, own, {kind, "--bound-object-name=" + id}),
                HasSubstr("must be bound"));
    const Admin beside = user.In(own.Renewal("namespace"));
    EXPECT_THAT(beside.Try({"create", "token", "default"}), HasSubstr("cannot create resource"));
    for (const char* resource : {"pods", "secrets"}) EXPECT_FALSE(beside.Can({"create", resource}));
  }
  EXPECT_EQ(provider.Names("serviceaccounts"), "serviceaccount/default\n");
  EXPECT_THAT(Guest().Try({"create", "secret", "generic", "harmless", "--dry-run=server"}),
              HasSubstr("created"));
  const std::string everlasting = home_site()
                                      .cluster->files()
                                      .Write("everlasting.yaml", R"(
apiVersion: v1
kind: Secret
metadata: {name: everlasting, annotations: {kubernetes.io/service-account.name: default}}
type: kubernetes.io/service-account-token)")
                                      .value();
  EXPECT_THAT(Guest().Try({"create", "--validate=false", "--filename=" + everlasting}),
              HasSubstr("may not make a Secret for a service account's token"));

  // Berth itself may store that one token, and touch no other Secret.
  const std::string as_berth = "--as=system:serviceaccount:berth-system:berth";
  EXPECT_TRUE(offers.Can({"patch", "secret/" + id, as_berth}));
  EXPECT_FALSE(offers.Can({"patch", "secret/" + providers.Renewal("account"), as_berth}));

  const Admin long_lived = Guest();
  Peer({"--token-life=10m"});
  EXPECT_FALSE(long_lived.Can({"list", "pods"})) << "a shorter life revokes the longer tokens";
  EXPECT_THAT(AskForToken(long_lived, consumers, {"--duration=10m"}),
              Not(HasSubstr("must be bound")))
      << "the old account may not even ask for its successor's";
  Peer({"--prices=cpu=1"});
  EXPECT_THAT(AskForToken(Guest(), consumers, {"--duration=11m"}),
              HasSubstr("at most 600 seconds"));
  EXPECT_THAT(Berth({"peer", "--consumer=home", "--provider=west", "--token-life=9m"}).err,
              HasSubstr("--token-life: must be from 10m"));
}

TEST_F(Tokens, ASideThatCannotRenewSaysSoAndOnceItsTokenHasExpiredSaysWhatToRun) {
  Peer();
  RunPod("guest");
  const std::string twin = provider.Get(TwinOf("guest"), "{.metadata.uid}");
  const std::string token = consumers.Text();
  offers({"delete", "rolebinding/berth-store-" + id});
  consumers.MakeDue();
  RestartBerth(home_site());
  EXPECT_EVENTUALLY(
      offers.Condition("offer/" + id, "Ready"),
      AllOf(StartsWith("True"),
            HasSubstr("could not be renewed: the write of the Secret got HTTP status 403")));
  EXPECT_EQ(consumers.Text(), token);

  consumers.MakeExpired();
  providers.MakeExpired();
  RestartBerth(home_site());
  ChangePrice(1);
  const std::string command = "berth peer --rotate --consumer-id home --provider-id " + id +
                              " --consumer CONTEXT --provider CONTEXT";
  const auto advises = AllOf(HasSubstr("the token expired at 2020-01-01"), HasSubstr(command));
  ASSERT_EVENTUALLY(offers.Condition("offer/" + id, "Ready"),
                    AllOf(StartsWith("False TokenExpired"), advises));
  ASSERT_EVENTUALLY(provider.Condition(share, "Ready"), AllOf(StartsWith("False"), advises));

  const lab::Output mended = Berth({"peer", "--rotate", "--consumer-id", "home", "--provider-id",
                                    id, "--consumer", "home", "--provider", "west"});
  EXPECT_THAT(mended.out, HasSubstr("is Ready")) << mended.err;
  EXPECT_EQ(provider.Get(TwinOf("guest"), "{.metadata.uid}"), twin);
}

TEST_F(Tokens, OneThatAnAdminPutInIsLeftAlone) {
  Peer();
  const std::string account = providers.Renewal("account");
  const std::string own(Trim(offers({"create", "token", account, "--bound-object-kind=Secret",
                                     "--bound-object-name=" + account})));
  providers.Edit([&](nlohmann::json& user) { user["token"] = own; });
  providers.MakeDue();
  ChangePrice(1);  // A renewal would come before the offer is sent.
  ASSERT_EVENTUALLY(offers.Get("offer/" + id, "{.spec.prices.cpu}"), "1");
  EXPECT_TRUE(providers.Text() == own);
}

}  // namespace
}  // namespace berth::e2e
