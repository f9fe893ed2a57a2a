#include "e2e/offload/fixture.h"

#include <csignal>
#include <future>
#include <iostream>

#include "base/check.h"
#include "base/file.h"
#include "base/text.h"
#include "e2e/lab/paths.h"
#include "kube/http/base64.h"
#include "kube/http/url.h"

namespace berth::e2e {
namespace {

std::unique_ptr<lab::Site> StartSite(const std::string& name, int nodes, const std::string& cpu,
                                     const lab::AuditLog* audit_log) {
  // The provider stands for an older cluster, which lacks a feature that home has.
  lab::Arguments flags = audit_log->ApiServerFlags();
  flags.push_back(fmt::format("--feature-gates=UserNamespacesSupport={}", name == "home"));
  auto site = lab::Site::Start({.control_plane = {.controller_manager = true,
                                                  .scheduler = true,
                                                  .api_server_flags = flags,
                                                  .name = name},
                                .node_count = nodes,
                                .node = {.cpu = cpu},
                                .berth = true});
  if (!site) std::cerr << site.error().message << "\n";
  Check(site.has_value(), "both clusters start");
  return std::move(*site);
}

struct TwoClusters : testing::Environment {
  void SetUp() override {
    home_audit_log = lab::AuditLog::Create().value();
    provider_audit_log = lab::AuditLog::Create().value();
    auto other =
        std::async(std::launch::async, StartSite, "west", 4, "4", provider_audit_log.get());
    home = StartSite("home", 1, "1", home_audit_log.get());
    provider = other.get();
    link.emplace(kube::Url::Parse(provider->cluster->server())->address.port);
  }

  void TearDown() override {
    for (const auto* site : {home.get(), provider.get()})
      EXPECT_EQ(site->berth->process().Stop(), 0);
    link.reset();
    provider.reset();
    home.reset();
  }

  std::unique_ptr<lab::AuditLog> home_audit_log;
  std::unique_ptr<lab::AuditLog> provider_audit_log;
  std::unique_ptr<lab::Site> home;
  std::unique_ptr<lab::Site> provider;
  std::optional<Link> link;
  int tests_started = 0;
};

// GoogleTest owns it.
auto* const two_clusters =
    static_cast<TwoClusters*>(testing::AddGlobalTestEnvironment(new TwoClusters));

Admin HolderOf(const std::string& kubeconfig) {
  const lab::Scratch& files = two_clusters->home->cluster->files();
  return Admin({files.Write("kubeconfig-" + ShortHash(kubeconfig), kubeconfig).value(),
                files / "kubectl-cache"});
}

}  // namespace

std::string Admin::operator()(const lab::Arguments& arguments, std::string_view input) const {
  const Result<std::string> output = kubectl_(arguments, input);
  if (!output) ADD_FAILURE() << output.error().message << "\n" << input;
  return output.value_or("");
}

std::string Admin::Try(const lab::Arguments& arguments) const {
  const Result<std::string> output = kubectl_(arguments);
  return output ? *output : fmt::format("<{}>", output.error().message);
}

std::string Admin::Get(std::string_view object, std::string_view json_path) const {
  return Try({"get", std::string(object), fmt::format("--output=jsonpath={}", json_path)});
}

std::string Admin::Condition(std::string_view object, std::string_view type) const {
  return Get(object, fmt::format(R"({{range .status.conditions[?(@.type=="{}")]}})"
                                 "{{.status}} {{.reason}}: {{.message}}{{end}}",
                                 type));
}

std::string Admin::Names(const std::string& kinds) const {
  return (*this)({"get", kinds, "--ignore-not-found", "--output=name"});
}

bool Admin::Can(lab::Arguments what) const {
  what.insert(what.begin(), {"auth", "can-i"});
  return Try(what) == "yes\n";
}

std::string Admin::Kubeconfig(const std::string& secret) const {
  return kube::DecodeBase64(Get("secret/" + secret, "{.data.kubeconfig}")).value_or("");
}

OffloadTest::OffloadTest()
    : id(fmt::format("p{}", ++two_clusters->tests_started)),
      node("liqo-" + id),
      twin_namespace("berth-home-on-" + id),
      home(home_site().cluster->kubectl().In(id)),
      provider(provider_site().cluster->kubectl().In(twin_namespace)),
      offers(home_site().cluster->kubectl().In("berth-peer-" + id)) {}

void OffloadTest::SetUp() {
  home.Apply(
      fmt::format("{{apiVersion: v1, kind: Namespace, metadata: {{name: {}, labels: "
                  "{{berth.dev/offload: 'true'}}}}}}",
                  id));
  ASSERT_EVENTUALLY(home.Names("serviceaccount/default"), "serviceaccount/default\n");
}

void OffloadTest::TearDown() {
  link().Mend();
  for (lab::Site* site : {&home_site(), &provider_site()}) {
    EXPECT_TRUE(site->berth->process().Running()) << "Berth exited";
    const std::string log = ReadFile(site->berth->log()).value_or("");
    EXPECT_THAT(log, testing::Not(testing::HasSubstr("User \"system:serviceaccount:berth-system")))
        << "Berth's roles lack a right";
    if (HasFailure()) std::cout << "Berth's log:\n" << log;
    StartBerth(*site);
  }
  home({"delete", "jobs,daemonsets,replicasets,pods,offerpolicies", "--all", "--wait=false"});
  for (const std::string& peering : peerings_) {
    const lab::Output output = Unpeer(peering);
    EXPECT_EQ(output.exit_code, 0) << output.err;
  }
}

lab::Site& OffloadTest::home_site() { return *two_clusters->home; }
lab::Site& OffloadTest::provider_site() { return *two_clusters->provider; }
lab::AuditLog& OffloadTest::home_audit_log() { return *two_clusters->home_audit_log; }
lab::AuditLog& OffloadTest::provider_audit_log() { return *two_clusters->provider_audit_log; }
Link& OffloadTest::link() { return *two_clusters->link; }

lab::Arguments OffloadTest::BerthCommand(lab::Arguments arguments) {
  const std::string both =
      fmt::format("KUBECONFIG={}:{}", home_site().cluster->kubeconfig().string(),
                  provider_site().cluster->kubeconfig().string());
  arguments.insert(arguments.begin(), {"env", both, lab::BerthBinary()});
  return arguments;
}

lab::Output OffloadTest::Berth(lab::Arguments arguments) {
  const Result<lab::Output> output =
      lab::RunCommand(BerthCommand(std::move(arguments)), {}, std::chrono::minutes(5));
  return output ? *output : lab::Output{.exit_code = -1, .err = output.error().message};
}

// Its Lease goes too, to spare the next the wait for it.
void OffloadTest::KillBerth(lab::Site& site) {
  site.berth->process().Signal(SIGKILL);
  site.berth->process().Wait(lab::kPatience);
  Admin(site.cluster->kubectl().In("berth-system"))({"delete", "lease/berth"});
}

void OffloadTest::StartBerth(lab::Site& site) {
  if (!site.berth->process().Running()) site.berth = lab::Berth::Start(*site.cluster).value();
}

void OffloadTest::RestartBerth(lab::Site& site) {
  KillBerth(site);
  StartBerth(site);
}

void OffloadTest::Peer(const std::string& provider_id, const lab::Arguments& flags) {
  lab::Arguments command = {"peer",
                            "--consumer=home",
                            "--provider=west",
                            "--timeout=90",
                            "--provider-id=" + provider_id,
                            "--provider-server=" + link().url()};
  command.insert(command.end(), flags.begin(), flags.end());
  UnpeerAtTheEnd(provider_id);
  const lab::Output output = Berth(command);
  EXPECT_EQ(output.exit_code, 0) << output.out << output.err;
}

lab::Output OffloadTest::Unpeer(const std::string& provider_id) const {
  return Berth(
      {"unpeer", "--consumer=home", "--provider=west", "--provider-id=" + provider_id, "--now"});
}

void OffloadTest::UnpeerAtTheEnd(const std::string& provider_id) {
  if (std::ranges::count(peerings_, provider_id) == 0) peerings_.push_back(provider_id);
}

Admin OffloadTest::Guest() const { return HolderOf(offers.Kubeconfig(id)); }

Admin OffloadTest::Author() const {
  return HolderOf(provider.In("berth-system").Kubeconfig("home-on-" + id));
}

std::string OffloadTest::Pod(std::string_view name, std::string_view cpu, std::string_view spec,
                             std::string_view container) {
  return fmt::format(R"(
---
apiVersion: v1
kind: Pod
metadata: {{name: {}}}
spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: {}}}}}, {}}}], {}}})",
                     name, cpu, container, spec);
}

std::string OffloadTest::Job(std::string_view name, int pods, std::string_view cpu,
                             std::string_view annotations) {
  return fmt::format(R"(
---
apiVersion: batch/v1
kind: Job
metadata: {{name: {0}}}
spec:
  completions: {1}
  parallelism: {1}
  template:
    metadata: {{annotations: {{{3}}}}}
    spec:
      restartPolicy: Never
      containers: [{{name: app, image: app, resources: {{requests: {{cpu: {2}}}}}}}])",
                     name, pods, cpu, annotations);
}

std::string OffloadTest::Placed(const std::string& pod) const {
  return home.Get("pod/" + pod, "{.status.phase} {.spec.nodeName}");
}

std::string OffloadTest::TwinOf(const std::string& pod) const {
  return "pod/" +
         provider.Get("pods", fmt::format(R"({{.items[?(@.metadata.annotations.berth\.dev/home)"
                                          R"(=="{}/{}")].metadata.name}})",
                                          id, pod));
}

void OffloadTest::RunPod(const std::string& name, std::string_view spec) const {
  home.Apply(Pod(name, "2", spec));
  EXPECT_EVENTUALLY(Placed(name), "Running " + node);
}

void OffloadTest::Finish(const std::string& twin) const {
  provider({"annotate", twin, "mockPod.netflix.com/runTime=0s"});
  EXPECT_EVENTUALLY(provider.Get(twin, "{.status.phase}"), "Succeeded");
}

}  // namespace berth::e2e
