#include "e2e/playground/playground.h"

#include <cstdlib>
#include <future>

#include "e2e/lab/paths.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::lab {
namespace {

// Empty outside e2e/node/sandbox.sh.
std::string SandboxAddress() {
  const char* address = std::getenv("BERTH_SANDBOX_ADDRESS");
  return address != nullptr ? address : "";
}

}  // namespace

Result<std::unique_ptr<Playground>> Playground::Start(const PlaygroundOptions& options) {
  auto playground = std::make_unique<Playground>();
  auto peer = std::async(std::launch::async, [&] {
    return options.peer ? ControlPlane::Start({.sandbox_address = SandboxAddress()}) : std::unique_ptr<ControlPlane>();
  });
  Result<> started = playground->StartHome(options);
  if (started) started = Keep(peer.get(), playground->peer_);
  if (!started) return Fail(started.error());
  return playground;
}

Result<> Playground::StartHome(const PlaygroundOptions& options) {
  constexpr int kServicePort = 443;
  const bool sandboxed = !SandboxAddress().empty();
  Result<> started = Keep(ControlPlane::Start({.controller_manager = true,
                                               .scheduler = true,
                                               .sandbox_address = SandboxAddress(),
                                               .port = sandboxed ? kServicePort : 0}),
                          home_);
  if (started && !sandboxed) started = Keep(SimulatedNodes::Start(home_->kubeconfig()), nodes_);
  if (!started) return started;

  const Kubectl kubectl = home_->kubectl();
  std::string nodes;
  for (int i = 1; i <= options.node_count; ++i) {
    nodes += NodeManifest(fmt::format("node-{}", i), options.node);
  }
  if (!nodes.empty()) started = Succeeded(kubectl({"create", "--filename=-"}, nodes));
  if (started && options.berth) started = InstallBerth(*home_);
  if (started && options.berth) started = Keep(Berth::Start(*home_), berth_);
  if (started && !WaitUntil([&] { return kubectl.Get("nodes", "{..taints}") == ""; })) {
    return Fail("the controller manager did not lift the nodes' not-ready taints");
  }
  return started;
}

api::StringMap Playground::Environment() const {
  const char* search_path = std::getenv("PATH");
  api::StringMap environment = {
      {"KUBECONFIG", home_->kubeconfig()},
      {"PATH",
       fmt::format("{}:{}:{}", KubernetesAssets()->string(), BerthBinary().parent_path().string(),
                   search_path != nullptr ? search_path : "/usr/bin:/bin")}};
  if (peer_) environment["PEER_KUBECONFIG"] = peer_->kubeconfig();
  if (berth_) environment["BERTH_LOG"] = berth_->log();
  return environment;
}

}  // namespace berth::lab
