#include "cli/berth_namespace.h"

namespace berth::cli {

Result<std::string> FindBerthNamespace(Cluster& cluster) {
  constexpr api::Kind kBinding{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding",
                               "clusterrolebindings", false};
  std::string ns = kUsualNamespace;
  const Result<> read = cluster.Read({kBinding, "", "berth"}, [&](codec::Value binding) {
    for (const codec::Value subject : binding["subjects"].Items()) {
      if (subject["kind"].View() != "ServiceAccount" || subject["name"].View() != "berth") continue;
      ns = subject["namespace"].String();
      return;
    }
  });
  if (read || read.error().code == kube::kNotFound || read.error().code == kube::kForbidden) {
    return ns;
  }
  return Fail(read.error());
}

}  // namespace berth::cli
