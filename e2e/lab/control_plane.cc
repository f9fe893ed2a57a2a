#include "e2e/lab/control_plane.h"

#include "base/text.h"
#include "e2e/lab/paths.h"
#include "e2e/lab/port.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::lab {
namespace {

// Writes NAME.key and NAME.crt, which is self-signed unless `extra` names an authority.
Result<std::string> MakeCertificate(const Scratch& files, const std::string& name,
                                    const Arguments& extra = {}) {
  Arguments command = {"openssl", "req", "-x509", "-noenc", "-days", "365", "-newkey", "ec"};
  command.insert(command.end(), {"-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=" + name});
  command.insert(command.end(), {"-keyout", files / (name + ".key")});
  command.insert(command.end(), {"-out", files / (name + ".crt")});
  command.insert(command.end(), extra.begin(), extra.end());
  return OutputOf(command);
}

Result<> Accepting(int port) {
  if (IsListening(port)) return {};
  return Fail("nothing listens on port {}", port);
}

Result<> CopyFolder(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive, error);
  if (error) return Fail("cannot copy {} to {}: {}", from.string(), to.string(), error.message());
  return {};
}

}  // namespace

Result<std::unique_ptr<ControlPlane>> ControlPlane::Start(ControlPlaneOptions options) {
  auto files = Scratch::Create();
  if (!files) return Fail(files.error());
  std::unique_ptr<ControlPlane> plane(new ControlPlane(std::move(options), std::move(*files)));

  Result<> started = plane->WriteCredentials();
  if (started) started = plane->StartEtcd();
  if (started) started = plane->StartApiServer();
  if (started && plane->options_.scheduler) started = plane->StartScheduler();
  if (started && plane->options_.controller_manager) started = plane->StartControllerManager();
  if (!started) return Fail(started.error());
  return plane;
}

ControlPlane::ControlPlane(ControlPlaneOptions options, std::unique_ptr<Scratch> files)
    : options_(std::move(options)),
      files_(std::move(files)),
      etcd_port_(FreePort()),
      api_port_(options_.port != 0 ? options_.port : FreePort()) {}

std::string ControlPlane::address() const {
  return options_.sandbox_address.empty() ? "127.0.0.1" : options_.sandbox_address;
}

std::string ControlPlane::server() const {
  return fmt::format("https://{}:{}", address(), api_port_);
}

std::string ControlPlane::KubeconfigWith(std::string_view token, std::string_view ns) const {
  return fmt::format(R"(apiVersion: v1
kind: Config
current-context: {0}
contexts:
- name: {0}
  context: {{cluster: {0}, user: {0}, namespace: "{4}"}}
clusters:
- name: {0}
  cluster:
    server: {1}
    certificate-authority-data: {2}
users:
- name: {0}
  user:
    token: "{3}"
)",
                     options_.name, server(), authority_base64_, token, ns);
}

Result<std::string> ControlPlane::ServiceAccountToken(std::string_view ns,
                                                      std::string_view name) const {
  return kubectl()
      .In(ns)({"create", "token", std::string(name), "--duration=720h"})
      .map([](const std::string& line) { return std::string(Trim(line)); });
}

Result<std::unique_ptr<Process>> ControlPlane::Launch(std::string_view program,
                                                      Arguments flags) const {
  const auto& assets = KubernetesAssets();
  if (!assets) return Fail(assets.error());
  flags.insert(flags.begin(), *assets / program);
  return Process::Start(flags, *files_ / fmt::format("{}.log", program));
}

Result<> ControlPlane::WriteCredentials() {
  const Scratch& files = *files_;
  Result<std::string> made = MakeCertificate(files, "ca");
  if (made) made = MakeCertificate(files, "service-accounts");
  if (made) {
    made = MakeCertificate(
        files, "api-server",
        {"-CA", files / "ca.crt", "-CAkey", files / "ca.key", "-addext",
         "subjectAltName=DNS:localhost,IP:" + address(), "-addext", "basicConstraints=CA:FALSE"});
  }
  if (made) {
    made = MakeCertificate(files, "kubelet-client",
                           {"-CA", files / "ca.crt", "-CAkey", files / "ca.key", "-subj",
                            "/O=system:masters/CN=kube-apiserver"});
  }
  if (!made) return Fail(made.error());

  const auto authority = OutputOf({"openssl", "base64", "-A", "-in", files / "ca.crt"});
  if (!authority) return Fail(authority.error());
  authority_base64_ = Trim(*authority);
  const auto token = OutputOf({"openssl", "rand", "-hex", "16"});
  if (!token) return Fail(token.error());
  admin_token_ = Trim(*token);

  auto written = files.Write("tokens.csv", admin_token_ + ",admin,admin,system:masters\n");
  if (written) written = files.Write("admin.kubeconfig", KubeconfigWith(admin_token_));
  if (!written) return Fail(written.error());
  return {};
}

Result<> ControlPlane::CompactEtcd() const {
  // A write's version is etcd's newest.
  const auto revision = kubectl()({"annotate", "namespace/default", "--overwrite",
                                   fmt::format("compacted={}", Now().time_since_epoch().count()),
                                   "--output=jsonpath={.metadata.resourceVersion}"});
  if (!revision) return Fail(revision.error());
  return Succeeded(
      OutputOf({"curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--data",
                fmt::format(R"({{"revision": {}, "physical": true}})", *revision),
                fmt::format("http://127.0.0.1:{}/v3/kv/compaction", etcd_port_)}));
}

Result<> ControlPlane::SaveData(const std::filesystem::path& folder) {
  StopApiServer();
  etcd_->Stop();
  return CopyFolder(*files_ / "etcd", folder);
}

Result<> ControlPlane::StartEtcd() {
  if (!options_.saved_data.empty()) {
    if (Result<> copied = CopyFolder(options_.saved_data, *files_ / "etcd"); !copied) return copied;
  }
  const std::string clients = fmt::format("http://127.0.0.1:{}", etcd_port_);
  const std::string peers = fmt::format("http://127.0.0.1:{}", FreePort());
  auto etcd = Launch("etcd", {FileFlag("data-dir", "etcd"), "--listen-client-urls=" + clients,
                              "--advertise-client-urls=" + clients, "--listen-peer-urls=" + peers,
                              "--initial-advertise-peer-urls=" + peers,
                              "--initial-cluster=default=" + peers, "--unsafe-no-fsync",
                              // Its only member waits for an election, too.
                              "--heartbeat-interval=20", "--election-timeout=200"});
  if (!etcd) return Fail(etcd.error());
  etcd_ = std::move(*etcd);
  return WaitUntilServing(*etcd_, *files_ / "etcd.log", [&] { return Accepting(etcd_port_); });
}

Result<> ControlPlane::StartApiServer() {
  if (api_server_ && api_server_->Running()) return {};
  Arguments flags = {
      fmt::format("--etcd-servers=http://127.0.0.1:{}", etcd_port_),
      fmt::format("--secure-port={}", api_port_),
      "--bind-address=" + address(),
      "--advertise-address=" + address(),
      "--endpoint-reconciler-type=none",
      "--kubelet-preferred-address-types=InternalIP",
      "--authorization-mode=RBAC",
      "--service-account-issuer=" + server(),
      FileFlag("service-account-key-file", "service-accounts.crt"),
      FileFlag("service-account-signing-key-file", "service-accounts.key"),
      FileFlag("tls-cert-file", "api-server.crt"),
      FileFlag("tls-private-key-file", "api-server.key"),
      FileFlag("client-ca-file", "ca.crt"),
      FileFlag("kubelet-client-certificate", "kubelet-client.crt"),
      FileFlag("kubelet-client-key", "kubelet-client.key"),
      FileFlag("token-auth-file", "tokens.csv"),
  };
  const bool on_loopback = options_.sandbox_address.empty();
  if (on_loopback) {
    // So is then every address that the API server could dial.
    flags.emplace_back("--service-cluster-ip-range=127.77.0.0/16");
  } else {
    flags.push_back(fmt::format("--service-cluster-ip-range={}/16", address()));
    // With no kube-proxy, the API server itself picks one of a Service's endpoints.
    flags.emplace_back("--enable-aggregator-routing");
  }
  if (!options_.controller_manager) {
    flags.emplace_back("--disable-admission-plugins=ServiceAccount,TaintNodesByCondition");
  }
  if (options_.verifies_kubelets) {
    flags.push_back(FileFlag("kubelet-certificate-authority", "ca.crt"));
  }
  flags.insert(flags.end(), options_.api_server_flags.begin(), options_.api_server_flags.end());

  auto api_server = Launch("kube-apiserver", std::move(flags));
  if (!api_server) return Fail(api_server.error());
  api_server_ = std::move(*api_server);
  return WaitUntilServing(*api_server_, *files_ / "kube-apiserver.log", [&] {
    Result<> ready = on_loopback ? Accepting(api_port_) : Result<>();
    for (const char* path :
         {"/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-node-lease"}) {
      if (ready) ready = Succeeded(kubectl()({"get", "--raw", path}));
    }
    return ready;
  });
}

Result<> ControlPlane::StartControllerManager() {
  Arguments flags = {FileFlag("kubeconfig", "admin.kubeconfig"), "--secure-port=0",
                     "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=500",
                     FileFlag("root-ca-file", "ca.crt"),
                     FileFlag("service-account-private-key-file", "service-accounts.key"),
                     FileFlag("cluster-signing-kubelet-serving-cert-file", "ca.crt"),
                     FileFlag("cluster-signing-kubelet-serving-key-file", "ca.key"),
                     // It would otherwise create this folder under /usr.
                     FileFlag("flex-volume-plugin-dir", "volume-plugins")};
  const Arguments& more = options_.controller_manager_flags;
  flags.insert(flags.end(), more.begin(), more.end());
  auto manager = Launch("kube-controller-manager", std::move(flags));
  if (!manager) return Fail(manager.error());
  controller_manager_ = std::move(*manager);
  return WaitUntilServing(*controller_manager_, *files_ / "kube-controller-manager.log", [&] {
    return Succeeded(
        kubectl()({"get", "--raw", "/api/v1/namespaces/default/serviceaccounts/default"}));
  });
}

Result<> ControlPlane::StartScheduler() {
  if (scheduler_) return {};
  const int port = FreePort();
  auto scheduler =
      Launch("kube-scheduler", {FileFlag("kubeconfig", "admin.kubeconfig"), "--leader-elect=false",
                                "--bind-address=127.0.0.1", fmt::format("--secure-port={}", port),
                                FileFlag("tls-cert-file", "api-server.crt"),
                                FileFlag("tls-private-key-file", "api-server.key")});
  if (!scheduler) return Fail(scheduler.error());
  scheduler_ = std::move(*scheduler);
  return WaitUntilServing(*scheduler_, *files_ / "kube-scheduler.log",
                          [&] { return Accepting(port); });
}

std::string ControlPlane::FileFlag(std::string_view flag, std::string_view file) const {
  return fmt::format("--{}={}", flag, (*files_ / file).string());
}

}  // namespace berth::lab
