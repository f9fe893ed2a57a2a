// exec, attach, cp, port-forward and resource metrics of offloaded pods, as docs/streams.md has
// them.

#include <fstream>
#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "e2e/fixture/tool.h"
#include "e2e/install/streams_fixture.h"
#include "e2e/lab/port.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr std::array<std::string_view, 2> kStreamProtocols = {"WebSocket", "SPDY"};

lab::Arguments OpeningAWebSocket(lab::Arguments flags) {
  for (const char* header :
       {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
        "Sec-WebSocket-Protocol: v4.channel.k8s.io"}) {
    flags.insert(flags.end(), {"--header", header});
  }
  return flags;
}

lab::Arguments WithCertificate(const lab::Scratch& files, const std::string& name) {
  return {"--cert", files / (name + ".crt"), "--key", files / (name + ".key")};
}

TEST_F(KubeletEndpoint, AnApiServerThatVerifiesKubeletsIsServedOnceTheClusterHasSigned) {
  EXPECT_THAT(shared->logs_while_self_signed, HasSubstr("signed by unknown authority"));
  EXPECT_THAT(ConsumerInAPod::BerthsLog(),
              testing::ContainsRegex("has a self-signed certificate: .* cannot be approved"));
  EXPECT_EQ(AtHome({"logs", "app", "--container=main"}), "ahoy\n");
  EXPECT_EQ(AtHome({"exec", "other", "--", "busybox", "hostname"}), "other\n");
}

TEST_F(KubeletEndpoint, ExecCarriesStdinStderrAndTheExitCodeOfAPodWithNoAddress) {
  ASSERT_EQ(AtHome({"get", "pod/other", "--output=jsonpath={.status.podIP}"}), "");
  for (const std::string_view protocol : kStreamProtocols) {
    const lab::Output output =
        lab::RunCommand(
            KubectlOver(protocol,
                        {"exec", "--v=6", "-i", "other", "--", "busybox", "sh", "-c",
                         R"(busybox rev; echo "<$0><$1>" >&2; exit 7)", "", "a b+c&container=é%"}),
            "yoha\n")
            .value();
    EXPECT_EQ(output.out, "ahoy\n") << protocol;
    EXPECT_EQ(output.exit_code, 7) << protocol;
    EXPECT_THAT(output.err, HasSubstr("<><a b+c&container=é%>\n"));
    // kubectl falls back from WebSocket's GET to SPDY's POST without a word.
    EXPECT_THAT(output.err,
                testing::ContainsRegex(fmt::format("{}[^\n]*/exec[^\n]*101 Switching",
                                                   protocol == "SPDY" ? "POST" : "GET")));
  }
}

TEST_F(KubeletEndpoint, ExecHasATerminalOfTheUsersSize) {
  for (const std::string_view protocol : kStreamProtocols) {
    Terminal terminal(
        KubectlOver(protocol, {"exec", "-it", "other", "--", "busybox", "sh", "-c", R"sh(
        until [ "$(busybox stty size)" = "31 97" ]; do busybox usleep 20000; done
        echo "sized $(busybox tty)"; read code; exit $code)sh"}));
    ASSERT_EVENTUALLY(terminal.Screen(), HasSubstr("sized /dev/pts/"));
    terminal.Type("5\r");
    EXPECT_EQ(terminal.process().Wait(lab::kPatience), 5) << protocol;
  }
}

TEST_F(KubeletEndpoint, AttachReachesTheNamedContainerAndAKilledClientFreesItsPlace) {
  for (const std::string_view protocol : kStreamProtocols) {
    {
      Terminal terminal(KubectlOver(protocol, {"attach", "-i", "app", "--container=parrot"}));
      terminal.Type(fmt::format("{}\n", protocol));
      EXPECT_EVENTUALLY(terminal.Screen(), HasSubstr(fmt::format("heard {}", protocol)));
      EXPECT_THAT(consumer().BerthsMetrics(), HasSubstr("streams{subresource=\"attach\"} 1\n"));
    }
    EXPECT_EVENTUALLY(consumer().BerthsMetrics(), HasSubstr("streams{subresource=\"attach\"} 0\n"));
  }
}

TEST_F(KubeletEndpoint, KubectlRunGetsAShell) {
  Terminal terminal(
      KubectlOver("WebSocket", {"run", "-it", "shell", "--image=localhost/busybox:lab",
                                "--restart=Never", "--command", "--", "busybox", "sh"}));
  ASSERT_EVENTUALLY(consumer().BerthsMetrics(), HasSubstr("streams{subresource=\"attach\"} 1\n"))
      << terminal.Screen();
  terminal.Type("echo $((6 * 7)) on $(busybox hostname)\r");
  EXPECT_EVENTUALLY(terminal.Screen(), HasSubstr("42 on shell"));
  terminal.Type("exit 3\r");
  EXPECT_EQ(terminal.process().Wait(lab::kPatience), 3) << terminal.Screen();
}

TEST_F(KubeletEndpoint, PortForwardServesSeveralConnections) {
  for (const std::string_view protocol : kStreamProtocols) {
    const int port = lab::FreePort();
    Terminal forwarder(KubectlOver(
        protocol, {"port-forward", "--address=127.0.0.1", "app", fmt::format("{}:8080", port)}));
    ASSERT_EVENTUALLY(forwarder.Screen(), HasSubstr("Forwarding from"));
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(Curl(fmt::format("http://127.0.0.1:{}/", port), {}), "ahoy\n 200") << protocol;
    }
  }
}

TEST_F(KubeletEndpoint, CpCarries100MiBEachWayInFlatMemory) {
  const std::filesystem::path original = files() / "original";
  const std::filesystem::path copy = files() / "copy";
  {
    std::mt19937_64 random;
    std::vector<uint64_t> noise((100 << 20) / sizeof(uint64_t));
    std::ranges::generate(noise, random);
    std::ofstream(original).write(reinterpret_cast<const char*>(noise.data()), 100 << 20);
  }
  const int64_t before = ConsumerInAPod::BerthsMemory("VmRSS");
  for (const std::string_view protocol : kStreamProtocols) {
    const std::string there = fmt::format("app:/data/{}", protocol);
    Result<std::string> done = lab::OutputOf(KubectlOver(protocol, {"cp", original, there}));
    if (done) done = lab::OutputOf(KubectlOver(protocol, {"cp", there, copy}));
    if (done) done = lab::OutputOf({"cmp", original, copy});
    EXPECT_TRUE(done) << protocol << ": " << done.error().message;
    std::filesystem::remove(copy);
  }
  std::filesystem::remove(original);
  const int64_t peak = ConsumerInAPod::BerthsMemory("VmHWM");
  std::cout << "Berth had " << before << " KiB resident, and at most " << peak << " KiB\n";
#ifndef __SANITIZE_ADDRESS__  // It keeps what is freed.
  EXPECT_LT(peak - before, 8 << 10);
#endif
}

// The API server turns kubectl's WebSocket into SPDY, but leaves other clients' as it is.
TEST_F(KubeletEndpoint, AWebSocketThatIsNotTranslatedReachesThePod) {
  const std::string pod = consumer().home().server() + "/api/v1/namespaces/default/pods/other";
  const lab::Arguments flags =
      OpeningAWebSocket({"--oauth2-bearer", consumer().home().admin_token()});
  EXPECT_THAT(Curl(pod + "/exec?stdout=1&command=busybox&command=hostname", flags),
              AllOf(HasSubstr("other\n"), HasSubstr(R"("status":"Success")")));
  EXPECT_THAT(Curl(pod + "/portforward?ports=81", flags), HasSubstr("error forwarding port 81"));
}

TEST_F(KubeletEndpoint, AUserWithoutTheRightIsRefused) {
  AtHome({"create", "role", "reader", "--verb=get", "--resource=pods"});
  AtHome({"create", "rolebinding", "reader", "--role=reader", "--user=reader"});
  EXPECT_EVENTUALLY(AtHome({"--as=reader", "exec", "other", "--", "busybox", "true"}),
                    HasSubstr(R"(cannot create resource "pods/exec")"));
  EXPECT_THAT(AtHome({"--as=reader", "attach", "other"}),
              HasSubstr(R"(cannot create resource "pods/attach")"));
  EXPECT_THAT(AtHome({"--as=reader", "port-forward", "other", ":80"}),
              HasSubstr(R"(cannot create resource "pods/portforward")"));
}

TEST_F(KubeletEndpoint, ACallerWhoMayOnlyGetTheNodesProxyReadsLogsButOpensNoWebSocket) {
  AtHome({"create", "clusterrole", "proxy-reader", "--verb=get", "--resource=nodes/proxy"});
  AtHome({"create", "clusterrolebinding", "proxy-reader", "--clusterrole=proxy-reader",
          "--user=api-server"});
  const lab::Arguments reader = WithCertificate(files(), "api-server");
  ASSERT_EVENTUALLY(Curl(AtTheEndpoint("/containerLogs/default/app/main"), reader), "ahoy\n 200");
  for (const char* target :
       {"/exec/default/app/main?output=1&command=busybox", "/attach/default/app/main?output=1",
        "/portForward/default/app?port=81"}) {
    EXPECT_EQ(Curl(AtTheEndpoint(target), OpeningAWebSocket(reader)),
              R"("api-server" may not create nodes/proxy 403)");
  }
}

TEST_F(KubeletEndpoint, NoCraftedNameReachesAnotherPod) {
  const std::string twin = TwinOf("app");
  const std::string ns = twin.substr(0, twin.find('/'));
  ConsumerInAPod::AtProvider({"create", "--namespace=" + ns, "--filename=-"}, R"(
apiVersion: v1
kind: Pod
metadata: {name: bystander}
spec: {terminationGracePeriodSeconds: 1, containers: [{name: main, image: "localhost/busybox:lab"}]})");
  ASSERT_EVENTUALLY(ConsumerInAPod::AtProvider(
                        {"exec", "--namespace=" + ns, "bystander", "--", "busybox", "hostname"}),
                    "bystander\n");

  const auto ask = [&](const std::string& path, const std::string& more = "") {
    return Curl(AtTheEndpoint(path + "?output=1&command=busybox&command=hostname" + more),
                OpeningAWebSocket(WithCertificate(files(), "kubelet-client")));
  };
  EXPECT_THAT(ask("/exec/default/app/main", "&name=bystander&container=../../bystander/exec"),
              AllOf(HasSubstr("app\n"), Not(HasSubstr("bystander"))));
  for (const std::string& pod : {ns + "/bystander", std::string("default/bystander"), twin}) {
    EXPECT_EQ(ask("/exec/" + pod + "/main"), "the pod has not been sent to the peer 400") << pod;
  }
  for (const char* path :
       {"/exec/default/app/../bystander/main", "/exec/default/app/..",
        "/exec/default/app%2F..%2Fbystander/main", "/exec/default/app/main%26name=bystander"}) {
    EXPECT_THAT(ask(path), EndsWith(" 404")) << path;
  }
  EXPECT_THAT(ask("/exec/default/app/bystander"), HasSubstr("container bystander is not valid"));
}

TEST_F(KubeletEndpoint, EveryoneIsRefusedWhileTheProviderSaysNo) {
  ASSERT_EQ(consumer().RunBerth("peer", "east", {"--exec=false"}), "");
  const auto says_why = AllOf(HasSubstr("switched that off"), HasSubstr("`berth peer` again"));
  for (const std::string_view protocol : kStreamProtocols) {
    const auto refusal = [&](const lab::Arguments& arguments) {
      return lab::RunCommand(KubectlOver(protocol, arguments)).value().err;
    };
    ASSERT_EVENTUALLY(refusal({"exec", "app", "--", "busybox", "true"}), says_why) << protocol;
    EXPECT_THAT(refusal({"attach", "app"}), says_why) << protocol;
    EXPECT_THAT(refusal({"port-forward", "app", ":8080"}), says_why) << protocol;
  }
  EXPECT_EQ(AtHome({"logs", "app", "--container=main"}), "ahoy\n");
  ASSERT_EQ(consumer().RunBerth("peer", "east", {"--exec=true"}), "");
  EXPECT_EVENTUALLY(AtHome({"exec", "app", "--", "busybox", "hostname"}), "app\n");
}

// It stands in for the provider's metrics-server.
constexpr std::string_view kPodMetricsDefinition = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pods.metrics.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: metrics.k8s.io
  scope: Namespaced
  names: {kind: PodMetrics, plural: pods}
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}})";

// `twin` is NAMESPACE/NAME.
void ReportUsage(const std::string& twin, Time at, std::string_view containers) {
  const std::vector<std::string_view> key = Split(twin, '/');
  EXPECT_EVENTUALLY(
      ConsumerInAPod::AtProvider({"apply", "--filename=-"},
                                 fmt::format(R"(
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {{namespace: {}, name: {}}}
timestamp: "{}"
window: 15s
containers: {})",
                                             key[0], key[1], api::FormatTime(at), containers)),
      testing::StartsWith("podmetrics.metrics.k8s.io/"));
}

// A real Prometheus, which scrapes each virtual node as metrics-server finds it.
class NodeScraper {
 public:
  NodeScraper(const std::string& program, const ConsumerInAPod& consumer,
              const std::string& token) {
    const lab::Scratch& files = consumer.home().files();
    nlohmann::json config = {{"global", {{"scrape_interval", "1s"}}}};
    const auto nodes = nlohmann::json::parse(consumer.AtHome({"get", "nodes", "--output=json"}));
    for (const nlohmann::json& node : nodes["items"]) {
      const std::string address =
          node["status"]["addresses"][0].value("address", "") + ":" +
          node["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"].dump();
      nlohmann::json job = {
          {"job_name", node["metadata"]["name"]},
          {"scheme", "https"},
          {"metrics_path", node["metadata"]["annotations"]["metrics.k8s.io/resource-metrics-path"]},
          {"tls_config", {{"ca_file", files / "ca.crt"}}},
          {"authorization", {{"credentials", token}}}};
      job["static_configs"][0]["targets"][0] = address;
      config["scrape_configs"].push_back(job);
    }
    prometheus_ =
        lab::Process::Start(
            {program, "--web.listen-address=" + address_,
             "--config.file=" + files.Write("scrape.yaml", config.dump()).value().string(),
             "--storage.tsdb.path=" + (files / "prometheus").string()},
            files / "prometheus.log")
            .value();
  }

  // Each series as "NODE NAMESPACE POD CONTAINER VALUE", less the labels that it lacks.
  std::set<std::string> Query(const std::string& query) const {
    const Result<std::string> reply =
        lab::OutputOf({"curl", "--silent", "--fail", "--noproxy", "*", "--get", "--data-urlencode",
                       "query=" + query, fmt::format("http://{}/api/v1/query", address_)});
    nlohmann::json answer = nlohmann::json::parse(reply.value_or("{}"));
    std::set<std::string> lines;
    for (nlohmann::json& series : answer["data"]["result"]) {
      std::string line;
      for (const char* label : {"job", "namespace", "pod", "container"}) {
        if (series["metric"].contains(label)) line += series["metric"].value(label, "") + " ";
      }
      lines.insert(line + series["value"][1].get<std::string>());
    }
    return lines;
  }

 private:
  std::string address_ = fmt::format("127.0.0.1:{}", lab::FreePort());
  std::unique_ptr<lab::Process> prometheus_;
};

TEST_F(KubeletEndpoint, EachVirtualNodeServesItsOwnPodsMetricsToAScrapersToken) {
  using testing::ElementsAre;
  std::string program;
  RequireTool("prometheus", &program);
  if (IsSkipped() || HasFatalFailure()) return;
  AtHome({"create", "serviceaccount", "scraper"});
  const std::string token = consumer().home().ServiceAccountToken("default", "scraper").value();
  const lab::Arguments scraper = {"--oauth2-bearer", token};
  const std::string east = AtTheEndpoint("/nodes/liqo-east/metrics/resource");
  EXPECT_THAT(Curl(east, {}), EndsWith(" 401"));
  EXPECT_EQ(Curl(east, {"--oauth2-bearer", "made-up"}), "the token is not valid 401");
  EXPECT_THAT(Curl(east, scraper), EndsWith("may not get nodes/metrics 403"));
  AtHome({"create", "clusterrole", "scraper", "--verb=get", "--resource=nodes/metrics"});
  AtHome({"create", "clusterrolebinding", "scraper", "--clusterrole=scraper",
          "--serviceaccount=default:scraper"});
  EXPECT_EVENTUALLY(Curl(east, scraper), "the provider has no metrics API 503");
  EXPECT_THAT(Curl(AtTheEndpoint("/nodes/liqo-north/metrics/resource"), scraper), EndsWith(" 404"));
  EXPECT_THAT(Curl(AtTheEndpoint("/containerLogs/default/app/main"), scraper), EndsWith(" 401"));

  ConsumerInAPod::AtProvider({"create", "--filename=-"}, kPodMetricsDefinition);
  const std::string app = TwinOf("app");
  const std::string other = TwinOf("other");
  const auto report = [&](Time at) {
    ReportUsage(app, at, R"([{name: main, usage: {cpu: 250000000n, memory: 3Mi}},
                             {name: parrot, usage: {cpu: 500m, memory: 1024Ki}}])");
    ReportUsage(other, at, "[{name: main, usage: {cpu: '2', memory: 8Mi}}]");
  };
  const Time start = Now() - std::chrono::seconds(20);
  report(start);
  ReportUsage(app + "-stranger", start, "[{name: main, usage: {cpu: '9', memory: 9Gi}}]");
  const NodeScraper prometheus(program, consumer(), token);
  EXPECT_EVENTUALLY(prometheus.Query("container_memory_working_set_bytes / 2^20"),
                    ElementsAre("liqo-east default app main 3", "liqo-east default app parrot 1",
                                "liqo-west default other main 8"));
  EXPECT_THAT(prometheus.Query("node_memory_working_set_bytes / 2^20"),
              ElementsAre("liqo-east 4", "liqo-west 8"));

  // irate is what metrics-server computes: the rise between the last two samples.
  report(start + std::chrono::seconds(15));
  EXPECT_EVENTUALLY(
      prometheus.Query("round(1000 * irate(container_cpu_usage_seconds_total[1h]))"),
      ElementsAre("liqo-east default app main 250", "liqo-east default app parrot 500",
                  "liqo-west default other main 2000"));
  EXPECT_EVENTUALLY(prometheus.Query("round(1000 * irate(node_cpu_usage_seconds_total[1h]))"),
                    ElementsAre("liqo-east 750", "liqo-west 2000"));
  ConsumerInAPod::AtProvider({"delete", "--filename=-"}, kPodMetricsDefinition);
}

// Its silence outlasts the timeouts of a request, at the endpoint and at the peer.
TEST_F(KubeletEndpoint, AShellThatIsSilentFor35SecondsStaysOpen) {
  Terminal& shell = *shared->silent_shell;
  ASSERT_EVENTUALLY(shell.Screen(), HasSubstr("awake"));
  shell.Type("you\r");
  EXPECT_EVENTUALLY(shell.Screen(), HasSubstr("heard you"));
}

}  // namespace
}  // namespace berth::e2e
