#include "e2e/kueue/real_kueue.h"

#include <cstdlib>
#include <set>

#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "base/file.h"
#include "e2e/lab/port.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "kube/http/base64.h"

namespace berth::e2e {
namespace {

constexpr std::string_view kKueueConfiguration = R"(
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
health: {{healthProbeBindAddress: "127.0.0.1:{}"}}
metrics: {{bindAddress: "0"}}
webhook: {{host: 127.0.0.1, port: {}, certDir: /etc/kueue/metrics/certs}}
leaderElection: {{leaderElect: false}}
internalCertManagement: {{enable: false}}
integrations: {{frameworks: [batch/job]}}
featureGates: {{VisibilityOnDemand: false}}
)";

// Kueue reads a certificate from this folder whatever it is told, so it gets an /etc of its own.
// The API server's certificate is for 127.0.0.1 too.
constexpr const char* kWithPrivateEtc = R"(
set -e
mount -t tmpfs tmpfs /etc
mkdir -p /etc/kueue/metrics/certs
cp "$1/api-server.crt" /etc/kueue/metrics/certs/tls.crt
cp "$1/api-server.key" /etc/kueue/metrics/certs/tls.key
KUBECONFIG=$2 exec "$3" --config "$1/kueue.yaml")";

// The other hooks would refuse pods and Deployments, as their integrations are off.
Result<std::string> HooksOnLoopback(const std::filesystem::path& manifests,
                                    const std::string& authority, int port) {
  const std::set<std::string> kept = {"job.kb.io", "workload.kb.io", "clusterqueue.kb.io",
                                      "resourceflavor.kb.io"};
  const auto documents =
      ReadFile(manifests).and_then([](const std::string& it) { return codec::YamlToJson(it); });
  if (!documents) return Fail(documents.error());
  nlohmann::json list = {{"apiVersion", "v1"}, {"kind", "List"}};
  for (const codec::YamlDocument& document : *documents) {
    nlohmann::json object = nlohmann::json::parse(document.json);
    for (nlohmann::json hook : std::exchange(object["webhooks"], nlohmann::json::array())) {
      if (!kept.contains(hook.value("name", "?").substr(1))) continue;
      const std::string path = hook["clientConfig"]["service"]["path"];
      hook["clientConfig"] = {{"url", fmt::format("https://127.0.0.1:{}{}", port, path)},
                              {"caBundle", kube::EncodeBase64(authority)}};
      object["webhooks"].push_back(std::move(hook));
    }
    list["items"].push_back(std::move(object));
  }
  return list.dump();
}

Result<> InstallKueue(const lab::ControlPlane& cluster, const std::filesystem::path& components,
                      int webhook_port) {
  const lab::Kubectl kubectl = cluster.kubectl();
  auto done = kubectl({"apply", "--server-side", "--filename", components / "crd/bases"});
  if (done) done = kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  if (done) done = ReadFile(cluster.files() / "ca.crt");
  if (done) done = HooksOnLoopback(components / "webhook/manifests.yaml", *done, webhook_port);
  if (done) done = kubectl.Apply(*done);
  return lab::Succeeded(done);
}

}  // namespace

std::filesystem::path LogOfKueue(const lab::ControlPlane& cluster) {
  return cluster.files() / "kueue.log";
}

Result<std::unique_ptr<lab::Process>> StartKueue(const lab::ControlPlane& cluster) {
  const char* program = std::getenv("KUEUE");
  const char* components = std::getenv("KUEUE_CONFIG");
  if (program == nullptr || *program == '\0') return Fail("KUEUE must name Kueue's program");
  if (components == nullptr || *components == '\0')
    return Fail("KUEUE_CONFIG must name the folder config/components of Kueue's sources");

  const int health_port = lab::FreePort();
  const int webhook_port = lab::FreePort();
  Result<> started = InstallKueue(cluster, components, webhook_port);
  if (started) {
    started = lab::Succeeded(cluster.files().Write(
        "kueue.yaml", fmt::format(kKueueConfiguration, health_port, webhook_port)));
  }
  std::unique_ptr<lab::Process> kueue;
  if (started) {
    started = lab::Keep(
        lab::Process::Start({"unshare", "--mount", "--map-root-user", "sh", "-c", kWithPrivateEtc,
                             "sh", cluster.files().path(), cluster.kubeconfig(), program},
                            LogOfKueue(cluster)),
        kueue);
  }
  if (started) {
    started = lab::WaitUntilServing(*kueue, LogOfKueue(cluster), [&] {
      return lab::Succeeded(
          lab::OutputOf({"curl", "--silent", "--show-error", "--fail", "--noproxy", "*",
                         fmt::format("http://127.0.0.1:{}/readyz", health_port)}));
    });
  }
  if (!started) return Fail(started.error());
  return kueue;
}

}  // namespace berth::e2e
