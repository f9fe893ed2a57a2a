#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "e2e/kube/fixture.h"

namespace berth::e2e {
namespace {

using kube::ErrorOf;
using kube::PatchType;
using testing::HasSubstr;

class RealClient : public ApiServerTest {
 protected:
  // A client from a kubeconfig, with the given YAML as its user and added to its cluster.
  static std::unique_ptr<kube::Client> Connect(std::string_view user, std::string_view extra = {}) {
    const std::string text = fmt::format(R"(
current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: "{}", certificate-authority: ca.crt, {}}}}}]
users: [{{name: u, user: {{{}}}}}])",
                                         cluster().server(), extra, user);
    return kube::Client::For(ConfigFrom(Write("test.kubeconfig", text))).value();
  }

  static std::filesystem::path Write(std::string_view name, std::string_view content) {
    return cluster().files().Write(name, content).value();
  }

  static kube::KeyPair CertificateFor(const std::string& user) {
    const kube::KeyPair authority = {ReadFile(cluster().files() / "ca.crt").value(),
                                     ReadFile(cluster().files() / "ca.key").value()};
    return kube::IssueCertificate(authority, kube::ValidToday(user)).value();
  }

  // The user name that the API server sees, or the error.
  std::string WhoAmI(kube::Client& client) {
    constexpr api::Kind kReview{"authentication.k8s.io/v1", "", "selfsubjectreviews", false};
    const Result<std::string> reply = loop_.Run(client.Create(kReview, "{}"));
    if (!reply) return reply.error().message;
    codec::Document document;
    return document.Parse(*reply).value()["status"]["userInfo"]["username"].String();
  }

  // A plugin that prints `status` from a file, and counts its runs in another.
  static std::unique_ptr<kube::Client> ConnectByPlugin(std::string_view status) {
    Write("runs", "");
    SetPluginStatus(status);
    return Connect(fmt::format(R"(exec: {{apiVersion: client.authentication.k8s.io/v1,
        interactiveMode: Never, command: sh, env: [{{name: HERE, value: "{}"}}],
        args: [-c, 'printf x >> "$HERE/runs"; cat "$HERE/credential"']}})",
                               cluster().files().path().string()));
  }
  static void SetPluginStatus(std::string_view status) {
    Write("credential", fmt::format(R"({{"apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential", "status": {{{}}}}})",
                                    status));
  }
  static size_t PluginRuns() { return ReadFile(cluster().files() / "runs").value().size(); }
  static std::string AdminToken() {
    return fmt::format(R"("token": "{}")", cluster().admin_token());
  }
};

TEST_F(RealClient, WritesInEveryWayAndReportsTheServersRefusals) {
  const kube::Target map(ConfigMap::kKind, ns_, "a");
  ASSERT_TRUE(CreateConfigMap("a"));
  EXPECT_EQ(CreateConfigMap("a"), Fail(Error{R"(configmaps "a" already exists)", kube::kConflict}));
  for (const auto& [type, body] : std::map<PatchType, std::string>{
           {PatchType::kMerge, R"({"data": {"a": "1"}})"},
           {PatchType::kStrategic, R"({"data": {"b": "2"}})"},
           {PatchType::kJson, R"([{"op": "add", "path": "/data/c", "value": "3"}])"},
           {PatchType::kApply,
            R"({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "4"}})"}}) {
    EXPECT_EQ(ErrorOf(loop_.Run(client_->Patch(map, type, body))), "no error");
  }
  EXPECT_THAT(loop_.Run(client_->Get(map)).value(), HasSubstr(R"({"a":"4","b":"2","c":"3"})"));

  const std::string stale = R"({"metadata": {"name": "a", "resourceVersion": "1"}})";
  EXPECT_EQ(loop_.Run(client_->Update(map, stale)).error().code, kube::kConflict);
  EXPECT_EQ(loop_.Run(client_->Delete(map, kube::DeleteOnly("other"))).error().code,
            kube::kConflict);
  EXPECT_TRUE(loop_.Run(client_->Delete(map)));
  EXPECT_EQ(loop_.Run(client_->Get(map)).error().code, kube::kNotFound);
}

TEST_F(RealClient, AListComesInPages) {
  for (int i = 0; i < 501; ++i) ASSERT_TRUE(CreateConfigMap(fmt::format("map-{}", i)));
  int requests = 0;
  client_->Observe([&](std::string_view, int) { ++requests; });
  std::multiset<std::string> names;
  EXPECT_TRUE(loop_.Run(client_->List({ConfigMap::kKind, ns_}, [&](codec::Value item) {
    names.insert(item["metadata"]["name"].String());
  })));
  EXPECT_EQ(requests, 2);
  EXPECT_EQ(names.size(), 501);
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 501);
}

TEST_F(RealClient, WritesNothingWhileItIsFenced) {
  bool fenced = true;
  client_->Fence([&fenced] { return fenced; });
  EXPECT_THAT(ErrorOf(CreateConfigMap("a")), HasSubstr("not sent"));
  fenced = false;
  EXPECT_TRUE(CreateConfigMap("a"));  // It would conflict with the first.
}

TEST_F(RealClient, AServerOfAnotherAuthorityIsNotTrusted) {
  kube::ClientConfig config = AdminConfig();
  config.endpoint.authorities = kube::CreateAuthority(kube::ValidToday("other"))->certificate;
  EXPECT_THAT(WhoAmI(*kube::Client::For(config).value()), HasSubstr("certificate verify failed"));
}

TEST_F(RealClient, AuthenticatesWithCertificateFiles) {
  const kube::KeyPair pair = CertificateFor("ann");
  Write("ann.crt", pair.certificate);
  Write("ann.key", pair.key);
  EXPECT_EQ(WhoAmI(*Connect("client-certificate: ann.crt, client-key: ann.key")), "ann");
}

TEST_F(RealClient, Impersonates) { EXPECT_EQ(WhoAmI(*Connect(AdminToken() + ", as: bob")), "bob"); }

TEST_F(RealClient, ATokenFileIsReadAgainWhenItsTokenIsRefused) {
  Write("token", "expired\n");
  const auto client = Connect("tokenFile: token");
  EXPECT_EQ(WhoAmI(*client), "Unauthorized");
  Write("token", cluster().admin_token() + "\n");
  EXPECT_EQ(WhoAmI(*client), "admin");
}

kube::Task<> GetVersion(kube::Client* client) {
  const Result<std::string> version = co_await client->Get(kube::Target::Raw("/version"));
  EXPECT_TRUE(version) << ErrorOf(version);
}

TEST_F(RealClient, ManyRequestsShareOneRunOfAPlugin) {
  const auto client = ConnectByPlugin(AdminToken());
  kube::TaskGroup requests(loop_);
  for (int i = 0; i < 10; ++i) requests.Spawn(GetVersion(client.get()));
  loop_.Run(requests.Join());
  EXPECT_EQ(WhoAmI(*client), "admin");
  EXPECT_EQ(PluginRuns(), 1);
}

TEST_F(RealClient, APluginRunsAgainWhenItsCredentialIsRefusedOrExpires) {
  const auto client = ConnectByPlugin(R"("token": "revoked")");
  EXPECT_EQ(WhoAmI(*client), "Unauthorized");
  SetPluginStatus(AdminToken() + R"(, "expirationTimestamp": "2001-01-01T00:00:00Z")");
  EXPECT_EQ(WhoAmI(*client), "admin");

  const kube::KeyPair pair = CertificateFor("carol");
  SetPluginStatus(fmt::format(R"("clientCertificateData": {}, "clientKeyData": {})",
                              codec::Dump(pair.certificate), codec::Dump(pair.key)));
  EXPECT_EQ(WhoAmI(*client), "carol");
}

TEST_F(RealClient, GoesThroughTheKubeconfigsProxy) {
  kube::TestProxy proxy(loop_);
  const auto client = Connect(AdminToken(), fmt::format("proxy-url: '{}'", proxy.url().ToString()));
  EXPECT_EQ(WhoAmI(*client), "admin");
  EXPECT_EQ(proxy.requests.size(), 1);
}

}  // namespace
}  // namespace berth::e2e
