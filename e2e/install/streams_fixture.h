#pragma once

#include <iostream>
#include <memory>
#include <string>

#include "e2e/install/consumer_in_a_pod.h"
#include "e2e/install/terminal.h"

namespace berth::e2e {

// Tests of the kubelet endpoint, which share a ConsumerInAPod whose certificate has been signed.
// The pod `app` runs on liqo-east, and `other` on liqo-west.
class KubeletEndpoint : public testing::Test {
 protected:
  struct Shared {
    ConsumerInAPod consumer;
    bool ready = false;
    std::string logs_while_self_signed;
    std::unique_ptr<Terminal> silent_shell;  // It waits while other tests run.
  };

  // Not SetUpTestSuite, whose failure would only skip the tests.
  void SetUp() override {
    if (!shared) {
      shared = std::make_unique<Shared>();
      ASSERT_NO_FATAL_FAILURE(StartShared());
      shared->ready = true;
    }
    ASSERT_TRUE(shared->ready);
  }

  void TearDown() override {
    if (HasFailure()) std::cout << ConsumerInAPod::BerthsLog();
  }

  static void TearDownTestSuite() {
    if (shared) shared->consumer.Stop();
    shared.reset();
  }

  static const ConsumerInAPod& consumer() { return shared->consumer; }
  static const lab::Scratch& files() { return consumer().home().files(); }
  static std::string AtHome(const lab::Arguments& arguments, std::string_view input = {}) {
    return consumer().AtHome(arguments, input);
  }

  // A command line for kubectl at home.
  static lab::Arguments KubectlOver(std::string_view protocol, lab::Arguments arguments) {
    const bool websocket = protocol == "WebSocket";
    arguments.insert(arguments.begin(),
                     {"env", fmt::format("KUBECTL_REMOTE_COMMAND_WEBSOCKETS={}", websocket),
                      fmt::format("KUBECTL_PORT_FORWARD_WEBSOCKETS={}", websocket), "kubectl",
                      "--kubeconfig=" + consumer().home().kubeconfig().string(),
                      "--cache-dir=" + (files() / "kubectl-cache").string()});
    return arguments;
  }

  // The body and then the status, from a server that home's authority certified.
  static std::string Curl(const std::string& url, lab::Arguments flags) {
    flags.insert(flags.begin(),
                 {"curl", "--silent", "--http1.1", "--path-as-is", "--noproxy", "*", "--cacert",
                  files() / "ca.crt", "--write-out", " %{http_code}", url});
    return lab::RunCommand(flags).value().out;
  }

  static std::string AtTheEndpoint(const std::string& target) {
    return fmt::format("https://{}:10250{}", consumer().address(), target);
  }

  // As NAMESPACE/NAME.
  static std::string TwinOf(const std::string& pod) {
    const std::string twins = ConsumerInAPod::AtProvider(
        {"get", "pods", "--all-namespaces", "--selector=berth.dev/twin",
         "--output=jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}"});
    for (const std::string_view twin : Split(twins, ' ')) {
      if (twin.find("/" + pod + "-") != std::string::npos) return std::string(twin);
    }
    ADD_FAILURE() << pod << " has no twin among " << twins;
    return "/";
  }

  inline static std::unique_ptr<Shared> shared;

 private:
  static void StartShared() {
    ASSERT_NO_FATAL_FAILURE(shared->consumer.Start());
    AtHome({"create", "--filename=-"}, R"(
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  nodeSelector: {kubernetes.io/hostname: liqo-east}
  terminationGracePeriodSeconds: 1
  volumes: [{name: data, emptyDir: {}}]
  containers:
  - name: main
    image: localhost/busybox:lab
    command: [/bin/busybox, sh, -c, "echo ahoy | busybox tee /data/index.html; exec busybox httpd -f -p 8080 -h /data"]
    volumeMounts: [{name: data, mountPath: /data}]
  - name: parrot
    image: localhost/busybox:lab
    command: [/bin/busybox, sh, -c, 'while read word; do echo "heard $word"; done']
    stdin: true
---
apiVersion: v1
kind: Pod
metadata: {name: other}
spec:
  nodeSelector: {kubernetes.io/hostname: liqo-west}
  terminationGracePeriodSeconds: 1
  containers: [{name: main, image: "localhost/busybox:lab"}])");
    ASSERT_THAT(AtHome({"wait", "pod/app", "pod/other", "--for=condition=Ready", "--timeout=90s"}),
                "pod/app condition met\npod/other condition met\n")
        << AtHome({"describe", "pods"});

    shared->logs_while_self_signed = AtHome({"logs", "app", "--container=main"});
    AtHome({"apply", "--filename", lab::SourcePath("config/signed-kubelet/approver.yaml")});
    ASSERT_EVENTUALLY(AtHome({"logs", "app", "--container=main"}), "ahoy\n");

    shared->silent_shell = std::make_unique<Terminal>(
        KubectlOver("SPDY", {"exec", "-it", "other", "--", "busybox", "sh", "-c",
                             "busybox sleep 35; echo awake; read word; echo \"heard $word\""}));
  }
};

}  // namespace berth::e2e
