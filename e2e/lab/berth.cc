#include "e2e/lab/berth.h"

#include <algorithm>
#include <iostream>

#include "base/check.h"
#include "base/file.h"
#include "e2e/lab/paths.h"
#include "e2e/lab/port.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::lab {
namespace {

// Nothing listens at the URL: Berth replaces it with its own when it starts.
constexpr std::string_view kLabOverlay = R"(
resources: ["{}"]
replicas:
- {{name: berth, count: 0}}
patches:
- target: {{kind: ValidatingWebhookConfiguration}}
  patch: |
    - op: replace
      path: /webhooks/0/clientConfig
      value: {{url: "https://127.0.0.1:{}/validate"}}
replacements:
- source: {{kind: ValidatingWebhookConfiguration, fieldPath: webhooks.0.clientConfig}}
  targets:
  - {{select: {{kind: MutatingWebhookConfiguration}}, fieldPaths: [webhooks.*.clientConfig]}}
  - {{select: {{kind: ValidatingWebhookConfiguration}}, fieldPaths: [webhooks.*.clientConfig]}}
)";

constexpr std::string_view kWebhookProbe = R"(
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: webhook-probe}
)";

}  // namespace

Result<> InstallBerth(const ControlPlane& cluster) {
  const auto overlay = Scratch::Create();
  if (!overlay) return Fail(overlay.error());
  const std::filesystem::path& folder = (*overlay)->path();
  // Kustomize refuses an absolute path.
  const std::string base = std::filesystem::relative(SourcePath("config/default"), folder);
  const auto written =
      (*overlay)->Write("kustomization.yaml", fmt::format(kLabOverlay, base, FreePort()));
  if (!written) return Fail(written.error());

  const Kubectl kubectl = cluster.kubectl();
  auto applied = kubectl({"apply", "--kustomize", folder});
  if (applied && std::getenv("BERTH_BINARY") != nullptr) {  // It may have other plugins.
    applied = OutputOf({BerthBinary(), "plugins", "--output=rbac"});
    if (applied) applied = kubectl({"apply", "--filename=-"}, *applied);
  }
  if (applied) applied = kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  return Succeeded(applied);
}

Result<std::unique_ptr<Berth>> Berth::Launch(const ControlPlane& cluster, const Arguments& flags) {
  const auto token = cluster.ServiceAccountToken("berth-system", "berth");
  if (!token) return Fail(token.error());
  const int http_port = FreePort();
  const int webhook_port = FreePort();
  const auto kubeconfig = cluster.files().Write(fmt::format("berth-{}.kubeconfig", http_port),
                                                cluster.KubeconfigWith(*token));
  if (!kubeconfig) return Fail(kubeconfig.error());

  const Arguments usual = {"--kubeconfig=" + kubeconfig->string(),
                           fmt::format("--http-address=127.0.0.1:{}", http_port),
                           fmt::format("--webhook-address=127.0.0.1:{}", webhook_port),
                           fmt::format("--webhook-url=https://127.0.0.1:{}", webhook_port),
                           "--kubelet-address=127.0.0.1:0",
                           "--journal-address=127.0.0.1:0",
                           "--journal=" + (cluster.files() / "journal.db").string()};
  Arguments command = {BerthBinary(), "run", "--allow-loopback-peers"};
  for (const std::string& flag : usual) {
    const std::string name = flag.substr(0, flag.find('=') + 1);
    const auto replaces = [&](const std::string& given) { return given.starts_with(name); };
    if (std::ranges::none_of(flags, replaces)) command.push_back(flag);
  }
  command.insert(command.end(), flags.begin(), flags.end());
  const std::filesystem::path log = cluster.files() / fmt::format("berth-{}.log", http_port);
  auto process = Process::Start(command, log);
  if (!process) return Fail(process.error());
  return std::unique_ptr<Berth>(new Berth(std::move(*process), log, http_port));
}

Result<std::unique_ptr<Berth>> Berth::Start(const ControlPlane& cluster, const Arguments& flags) {
  Result<std::unique_ptr<Berth>> berth = Launch(cluster, flags);
  if (!berth) return berth;
  const Result<> ready = WaitUntilServing((*berth)->process(), (*berth)->log(), [&] {
    auto answer = (*berth)->HttpGet("/readyz");
    if (answer) {
      answer = cluster.kubectl()({"create", "--dry-run=server", "--filename=-"}, kWebhookProbe);
    }
    return Succeeded(answer);
  });
  if (!ready) return Fail(ready.error());
  return berth;
}

Berth::Berth(std::unique_ptr<Process> process, std::filesystem::path log, int http_port)
    : process_(std::move(process)), log_(std::move(log)), http_port_(http_port) {}

Berth::~Berth() {
  process_->Stop();
  const std::string log = ReadFile(log_).value_or("");
  const bool reported = log.find("Sanitizer: ") != std::string::npos ||
                        log.find(": runtime error: ") != std::string::npos;
  if (reported) std::cerr << log;
  Check(!reported, "no sanitizer finds fault with Berth");
}

Result<std::string> Berth::HttpGet(std::string_view path) const {
  return OutputOf({"curl", "--silent", "--show-error", "--fail", "--noproxy", "*",
                   fmt::format("http://127.0.0.1:{}{}", http_port_, path)});
}

}  // namespace berth::lab
