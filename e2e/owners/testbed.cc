#include "e2e/owners/testbed.h"

#include "e2e/lab/paths.h"
#include "e2e/lab/steps.h"
#include "kube/client/kubeconfig.h"

namespace berth::owners {

Result<std::unique_ptr<Testbed>> Testbed::Start(int node_count, lab::NodeOptions node) {
  auto bed = std::make_unique<Testbed>();
  // New nodes can be used at once.
  const lab::ControlPlaneOptions plane = {
      .controller_manager = true,
      .api_server_flags = {"--disable-admission-plugins=TaintNodesByCondition"}};
  Result<> started =
      lab::Keep(lab::Site::Start({plane, node_count, std::move(node), /*berth=*/true}), bed->site);
  if (!started) return Fail(started.error());

  const lab::ControlPlane& cluster = *bed->site->cluster;
  // The lab's own has the usual rate limit, which would only help Berth win its races.
  started =
      lab::Keep(cluster.Launch("kube-scheduler", {"--kubeconfig=" + cluster.kubeconfig().string(),
                                                  "--leader-elect=false", "--secure-port=0",
                                                  "--kube-api-qps=500", "--kube-api-burst=500"}),
                bed->scheduler);
  if (started)
    started = lab::Keep(kube::LoadConfig({.kubeconfig = cluster.kubeconfig()}), bed->admin);
  return started.map([&] { return std::move(bed); });
}

lab::Arguments Testbed::Reserve(const std::string& ns, const std::string& workload,
                                int count) const {
  return {lab::BerthBinary(),
          "reserve",
          "--kubeconfig=" + site->cluster->kubeconfig().string(),
          "--namespace=" + ns,
          "--for=" + workload,
          fmt::format("--count={}", count),
          "--wait",
          "--timeout=90"};
}

}  // namespace berth::owners
