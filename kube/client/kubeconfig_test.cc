#include "kube/client/kubeconfig.h"

#include <cstdlib>
#include <fstream>

#include <gmock/gmock.h>

#include "kube/client/proxy.h"
#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Kubeconfig : public testing::Test {
 protected:
  Kubeconfig() {
    std::string pattern = testing::TempDir() + "kubeconfig-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    source_.service_account = folder_ / "account";
  }
  ~Kubeconfig() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << content;
    return folder_ / name;
  }

  static std::string Text(std::string_view cluster, std::string_view user = "token: t") {
    return fmt::format(R"(
current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u, namespace: shop}}}}]
clusters: [{{name: c, cluster: {{{}}}}}]
users: [{{name: u, user: {{{}}}}}])",
                       cluster, user);
  }

  Result<ClientConfig> Load(std::string_view cluster, std::string_view user = "token: t") {
    source_.kubeconfig = Write("config", Text(cluster, user));
    return LoadConfig(source_);
  }
  std::string Host() const { return LoadConfig(source_).value().endpoint.url.address.host; }

  std::filesystem::path folder_;
  ConfigSource source_{.environment = {}};
};

TEST_F(Kubeconfig, TheFlagBeatsTheVariableWhichBeatsThePodWhichBeatsHome) {
  EXPECT_THAT(ErrorOf(LoadConfig(source_)), HasSubstr("no cluster is configured"));
  Write(".kube/config", Text("server: home"));
  source_.environment["HOME"] = folder_;
  EXPECT_EQ(Host(), "home");

  Write("account/ca.crt", "ca");
  const std::string token = Write("account/token", "t");
  source_.environment["KUBERNETES_SERVICE_HOST"] = "fd00::1";
  source_.environment["KUBERNETES_SERVICE_PORT"] = "443";
  EXPECT_EQ(Host(), "fd00::1");
  EXPECT_EQ(LoadConfig(source_)->user.token_file, token);

  source_.environment["KUBECONFIG"] = Write("variable", Text("server: variable"));
  EXPECT_EQ(Host(), "variable");
  source_.kubeconfig = Write("flag", Text("server: flag"));
  EXPECT_EQ(Host(), "flag");
}

TEST_F(Kubeconfig, InAListTheFirstDefinitionWinsAndPathsFollowItsFile) {
  Write("b/ca.crt", "from b");
  source_.environment["KUBECONFIG"] = fmt::format(
      "{}/missing::{}:{}:{}", folder_.string(), Write("empty", ""),
      Write("a/config", "users: [{name: u, user: {tokenFile: token}}]"),
      Write("b/config", Text("server: b, certificate-authority: ca.crt", "token: loses")));
  const ClientConfig config = LoadConfig(source_).value();
  EXPECT_EQ(config.endpoint.authorities, "from b");
  EXPECT_EQ(config.user.token_file, folder_ / "a/token");
  EXPECT_EQ(config.user.token, "");
  EXPECT_EQ(config.ns, "shop");
}

TEST_F(Kubeconfig, AnUnknownContextIsNamed) {
  source_.context = "prod";
  EXPECT_THAT(ErrorOf(Load("server: a")), HasSubstr(R"(there is no context "prod")"));
}

TEST_F(Kubeconfig, AnErrorNamesTheFieldButNeverShowsACredential) {
  for (const char* user : {"token: 31337", "client-key-data: 31337!", "password: p31337"}) {
    EXPECT_THAT(ErrorOf(Load("server: a", user)),
                AllOf(HasSubstr("config: users[0].user."), Not(HasSubstr("31337"))));
  }
  EXPECT_THAT(ErrorOf(Load("server: a", "auth-provider: {name: gcp}")), HasSubstr("exec plugin"));
  EXPECT_THAT(ErrorOf(Load("server: a, proxy-url: 'socks5://p'")), HasSubstr("proxy-url: SOCKS"));
}

TEST_F(Kubeconfig, CredentialsAreNotSentWithoutTls) {
  EXPECT_EQ(Load("server: 'http://127.0.0.1:8001'")->user.token, "");
}

TEST_F(Kubeconfig, APluginGetsItsArgumentsAndTheCluster) {
  const ExecPlugin plugin = Load("server: a", R"(exec: {
      apiVersion: client.authentication.k8s.io/v1, command: bin/login, args: [x],
      env: [{name: A, value: b}], interactiveMode: Never, provideClusterInfo: true})")
                                .value()
                                .user.exec.value();
  EXPECT_EQ(plugin.command, folder_ / "bin/login");
  EXPECT_THAT(plugin.arguments, ElementsAre("x"));
  EXPECT_EQ(plugin.environment.at("A"), "b");
  EXPECT_EQ(plugin.interactive, ExecPlugin::Interactive::kNever);
  EXPECT_EQ(plugin.cluster_json, R"({"server":"a"})");
}

TEST_F(Kubeconfig, ImpersonationBecomesHeaders) {
  EXPECT_THAT(Load("server: a", "as: ann, as-groups: [dev]")->user.impersonation,
              ElementsAre(Pair("Impersonate-User", "ann"), Pair("Impersonate-Group", "dev")));
}

TEST_F(Kubeconfig, ItsProxyBeatsTheEnvironments) {
  source_.environment["https_proxy"] = "outer:3128";
  EXPECT_EQ(Load("server: a")->endpoint.proxy->ToString(), "http://outer:3128");
  EXPECT_EQ(Load("server: a, proxy-url: 'https://own'")->endpoint.proxy->address.host, "own");
}

TEST(Proxy, NoProxyCoversDomainsRangesAndPorts) {
  const api::StringMap environment = {
      {"HTTPS_PROXY", "proxy"},
      {"NO_PROXY", "Corp.test, .sub.test,10.0.0.0/8,one.test:6443,fd00::1"}};
  const auto proxied = [&](const std::string& host) {
    return ProxyFromEnvironment(environment, *Url::Parse("https://" + host)).value().has_value();
  };
  for (const char* host : {"corp.test", "a.corp.test", "a.sub.test", "10.1.2.3", "one.test:6443",
                           "[fd00::1]", "localhost", "127.0.0.1"}) {
    EXPECT_FALSE(proxied(host)) << host;
  }
  for (const char* host : {"notcorp.test", "sub.test", "11.1.2.3", "one.test"}) {
    EXPECT_TRUE(proxied(host)) << host;
  }
}

}  // namespace
}  // namespace berth::kube
