#include "e2e/playground/site.h"

#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::lab {

Result<std::unique_ptr<Site>> Site::Start(const Options& options) {
  auto site = std::make_unique<Site>();
  Result<> started = Keep(ControlPlane::Start(options.control_plane), site->cluster);
  if (started && options.control_plane.sandbox_address.empty()) {
    started = Keep(SimulatedNodes::Start(site->cluster->kubeconfig()), site->nodes);
  }
  if (!started) return Fail(started.error());

  const Kubectl kubectl = site->cluster->kubectl();
  std::string nodes;
  for (int i = 1; i <= options.node_count; ++i) {
    nodes += NodeManifest(fmt::format("node-{}", i), options.node);
  }
  if (!nodes.empty()) started = Succeeded(kubectl({"create", "--filename=-"}, nodes));
  if (started && options.berth) started = InstallBerth(*site->cluster);
  if (started && options.berth) started = Keep(Berth::Start(*site->cluster), site->berth);
  if (started && !WaitUntil([&] { return kubectl.Get("nodes", "{..taints}") == ""; })) {
    return Fail("the controller manager did not lift the nodes' not-ready taints");
  }
  return started.map([&] { return std::move(site); });
}

}  // namespace berth::lab
