#include <atomic>

#include "e2e/kube/fixture.h"
#include "e2e/lab/berth.h"
#include "kube/http/base64.h"
#include "webhooks/certificate_secret.h"
#include "webhooks/server.h"

namespace berth::e2e {
namespace {

using std::chrono::days;
using testing::HasSubstr;

// Two replicas of the webhook under Berth's ServiceAccount. Their clock starts in the past, so
// that as it is moved on, every certificate that they make is valid to the API server.
class WebhookReplicas : public ApiServerTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(lab::InstallBerth(cluster()));
    Kubectl(
        {"delete", "secret/berth-webhook-tls", "--namespace=berth-system", "--ignore-not-found"});
  }

  void StartReplicas(Duration check_period) {
    kube::ClientConfig config = AdminConfig();
    config.user.token = cluster().ServiceAccountToken("berth-system", "berth").value();
    const webhooks::ServerOptions options{
        .address = {"127.0.0.1", 0},
        .certificates = {.ns = "berth-system",
                         .url = kube::LoopbackUrl(true, 0),
                         .policy = {.serving_life = days(300)},
                         .check_period = check_period,
                         .clock = [this] { return clock_.load(); }}};
    for (auto& replica : replicas_) {
      ASSERT_TRUE(replica.emplace(config, metrics_, guard_, options).Start());
    }
    ASSERT_TRUE(RunUntil([&] { return replicas_[0]->Ready() && replicas_[1]->Ready(); }));
    ASSERT_TRUE(RunUntil([&] { return Admits(); }));
  }

  Result<std::string> Submit(std::string_view bandwidth) {
    constexpr api::Kind kProfiles{"berth.dev/v1alpha1", "", "schedulerprofiles", false};
    const std::string profile = fmt::format(R"({{"apiVersion": "berth.dev/v1alpha1",
        "kind": "SchedulerProfile", "metadata": {{"name": "p"}}, "spec": {{"pluginConfig":
        [{{"name": "NodeBandwidthFit", "args": {{"nodeBandwidth": "{}"}}}}]}}}})",
                                            bandwidth);
    return loop_.Run(client_->Create(kube::Target(kProfiles).With("dryRun", "All"), profile));
  }
  bool Admits() { return Submit("1G").has_value(); }

  webhooks::Certificates Stored() {
    return loop_.Run(webhooks::LoadSecret(client_.get(), "berth-system")).value().certificates;
  }

  std::string Registered(const std::string& field) const {
    return Kubectl({"get", "validatingwebhookconfiguration/berth",
                    "--output=jsonpath={.webhooks[0].clientConfig." + field + "}"});
  }

  std::atomic<Time> clock_ = Now() - days(280);
  kube::Metrics metrics_;
  webhooks::GuardHook guard_{loop_, metrics_, [](const auto&) { return api::Ruling(); }};
  std::array<std::optional<webhooks::Server>, 2> replicas_;
};

TEST_F(WebhookReplicas, RefuseABadProfileByItsField) {
  StartReplicas(std::chrono::hours(1));
  const Result<std::string> refused = Submit("fast");
  EXPECT_THAT(kube::ErrorOf(refused), HasSubstr("spec.pluginConfig[0].args.nodeBandwidth"));
  EXPECT_EQ(refused.error().code, kube::kInvalid);
}

TEST_F(WebhookReplicas, RegisterAgainAfterASecondInstall) {
  StartReplicas(std::chrono::hours(1));
  Kubectl({"delete", "validatingwebhookconfiguration/berth"});
  for (int install = 0; install < 2; ++install) {
    ASSERT_TRUE(lab::InstallBerth(cluster()));
    EXPECT_TRUE(RunUntil([&] {
      return Registered("url") ==
                 Kubectl({"get", "validatingwebhookconfiguration/berth",
                          R"(--output=jsonpath={.metadata.annotations.berth\.dev/webhook-url})"}) +
                     "/validate" &&
             kube::ErrorOf(Submit("fast")).find("nodeBandwidth") != std::string::npos;
    }));
  }
}

// Each check moves the URL to the other replica, so the API server keeps making new connections.
TEST_F(WebhookReplicas, RotateTheirAuthorityWithoutFailingARequest) {
  StartReplicas(std::chrono::milliseconds(100));
  const webhooks::Certificates first = Stored();
  const auto keep_submitting_until = [&](const std::function<bool()>& condition) {
    EXPECT_TRUE(RunUntil([&] {
      EXPECT_EQ(kube::ErrorOf(Submit("1G")), "no error");
      return condition();
    }));
  };

  clock_ = Now() - days(30);
  keep_submitting_until([&] { return Stored().previous_authority == first.authority; });
  const webhooks::Certificates second = Stored();
  keep_submitting_until(
      [&] { return kube::DecodeBase64(Registered("caBundle")) == second.Bundle(); });

  clock_ = Now();
  keep_submitting_until([&] { return Stored().serving != second.serving; });
  const kube::Endpoint trusting_only_the_new{kube::Url::Parse(Registered("url")).value(),
                                             second.authority.certificate};
  keep_submitting_until([&] {
    const kube::HttpRequest request;
    return loop_.Run(kube::HttpClient::Create(trusting_only_the_new).value()->Send(&request, {}))
        .has_value();
  });
}

}  // namespace
}  // namespace berth::e2e
