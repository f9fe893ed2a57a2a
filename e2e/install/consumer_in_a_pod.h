#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/text.h"
#include "e2e/fixture/eventually.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {

// A second control plane, `home`, whose API server verifies kubelets. It has no node, so its Berth
// is a pod of the real node's cluster, which is also its provider twice over: as liqo-east and
// liqo-west. That Berth asks for a signed certificate, but may not yet approve the request.
class ConsumerInAPod {
 public:
  // Call it inside ASSERT_NO_FATAL_FAILURE.
  void Start() {
    const char* address = std::getenv("BERTH_SANDBOX_ADDRESS");
    ASSERT_NE(address, nullptr) << "run this with `make test-node`";
    const auto deployed = lab::OutputOf({lab::SourcePath("hack/deploy.sh"), "localhost/berth:dev"},
                                        {}, std::chrono::minutes(10));
    ASSERT_TRUE(deployed) << deployed.error().message;
    auto started = lab::ControlPlane::Start({.controller_manager = true,
                                             .verifies_kubelets = true,
                                             .sandbox_address = address,
                                             .name = "home"});
    ASSERT_TRUE(started) << started.error().message;
    home_ = std::move(*started);
    const Result<> installed = lab::InstallBerth(*home_);
    ASSERT_TRUE(installed) << installed.error().message;
    ASSERT_NO_FATAL_FAILURE(StartBerth());
    ASSERT_EQ(RunBerth("peer", "east", {"--percentage=20"}), "");
    ASSERT_EQ(RunBerth("peer", "west", {"--percentage=20"}), "");
    AtHome({"label", "namespace", "default", "berth.dev/offload=true"});
  }

  void Stop() const {
    if (!home_) return;
    AtHome({"delete", "pods", "--all", "--timeout=90s"});
    EXPECT_EQ(RunBerth("unpeer", "east"), "");
    EXPECT_EQ(RunBerth("unpeer", "west"), "");
    AtProvider({"delete", "pod,secret", "consumer"});
  }

  const lab::ControlPlane& home() const { return *home_; }
  const std::string& address() const { return address_; }  // Of Berth's pod.

  // What kubectl prints, or else its error.
  std::string AtHome(const lab::Arguments& arguments, std::string_view input = {}) const {
    return TextOf(home_->kubectl()(arguments, input));
  }
  static std::string AtProvider(lab::Arguments arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin(), "kubectl");
    return TextOf(lab::OutputOf(arguments, input));
  }

  // `berth peer` or `berth unpeer`. Gives its error, if it fails.
  std::string RunBerth(const std::string& command, const std::string& provider_id,
                       lab::Arguments flags = {}) const {
    flags.insert(flags.begin(), {"env",
                                 fmt::format("KUBECONFIG={}:{}", home_->kubeconfig().string(),
                                             std::getenv("KUBECONFIG")),
                                 lab::BerthBinary(), command, "--consumer=home", "--provider=lab",
                                 "--provider-id=" + provider_id});
    const Result<std::string> output = lab::OutputOf(flags);
    return output ? "" : output.error().message;
  }

  static std::string BerthsLog() { return AtProvider({"logs", "consumer"}); }

  std::string BerthsMetrics() const {
    return TextOf(lab::OutputOf(
        {"curl", "--silent", "--noproxy", "*", fmt::format("http://{}:8080/metrics", address_)}));
  }

  // In KiB, a field of /proc/PID/status, such as VmRSS.
  static int64_t BerthsMemory(const std::string& field) {
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
      const std::string command = ReadFile(process.path() / "cmdline").value_or("");
      if (command.find("--kubeconfig=/consumer/kubeconfig") == std::string::npos) continue;
      const std::string status = ReadFile(process.path() / "status").value();
      return std::stoll(status.substr(status.find(field + ":") + field.size() + 1));
    }
    ADD_FAILURE() << "the consumer's Berth does not run";
    return 0;
  }

 private:
  static std::string TextOf(const Result<std::string>& output) {
    return output ? *output : output.error().message;
  }

  void StartBerth() {
    const std::string token = home_->ServiceAccountToken("berth-system", "berth").value();
    AtProvider({"create", "secret", "generic", "consumer", "--from-file=kubeconfig=/dev/stdin"},
               home_->KubeconfigWith(token));
    ASSERT_EQ(AtProvider({"create", "--filename=-"}, R"(
apiVersion: v1
kind: Pod
metadata: {name: consumer}
spec:
  restartPolicy: Never
  volumes: [{name: consumer, secret: {secretName: consumer}}]
  containers:
  - name: berth
    image: localhost/berth:dev
    command: [berth, run]
    args:
    - --kubeconfig=/consumer/kubeconfig
    - --http-address=:8080
    - --webhook-address=:8443
    - --webhook-url=https://$(POD_IP):8443
    - --kubelet-address=[$(POD_IP)]:10250
    - --kubelet-signer=kubernetes.io/kubelet-serving
    - --approve-kubelet-certificate
    env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
    volumeMounts: [{name: consumer, mountPath: /consumer}])"),
              "pod/consumer created\n");
    ASSERT_EVENTUALLY(AtHome({"create", "--dry-run=server", "--filename=-"}, R"(
apiVersion: berth.dev/v1alpha1
kind: SchedulerProfile
metadata: {name: webhook-probe})"),
                      testing::HasSubstr("created"))
        << BerthsLog();
    ASSERT_EVENTUALLY(
        address_ = AtProvider({"get", "pod/consumer", "--output=jsonpath={.status.podIP}"}),
        testing::Ne(""));
  }

  std::unique_ptr<lab::ControlPlane> home_;
  std::string address_;
};

}  // namespace berth::e2e
