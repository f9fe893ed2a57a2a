#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "e2e/lab/kubectl.h"
#include "e2e/lab/process.h"
#include "e2e/lab/scratch.h"

namespace berth::lab {

struct ControlPlaneOptions {
  // Without it no Deployment makes pods, no namespace finishes deleting and no garbage is
  // collected; in return pods need no ServiceAccount, and new nodes get no not-ready taint.
  bool controller_manager = false;
  bool scheduler = false;
  Arguments api_server_flags;
  Arguments controller_manager_flags;
  bool verifies_kubelets =
      false;  // Whether their certificates must be from the cluster's authority.
  // Only inside e2e/node/sandbox.sh: the address at which pods can reach the API server. It is
  // also that of the `kubernetes` Service, which leads to the control plane on port 443.
  std::string sandbox_address;
  int port = 0;                      // A free one, unless set.
  std::string name = "lab";          // Of its kubeconfigs' context, cluster and user.
  std::filesystem::path saved_data;  // From SaveData: it starts with a copy of those objects.
};

// A real etcd and kube-apiserver, with RBAC, on free loopback ports. Any number can run at once.
// Its processes and files go with this object.
class ControlPlane {
 public:
  // Returns once the cluster is usable.
  static Result<std::unique_ptr<ControlPlane>> Start(ControlPlaneOptions options = {});

  std::string server() const;  // https://ADDRESS:PORT
  const std::string& admin_token() const { return admin_token_; }
  std::filesystem::path kubeconfig() const { return *files_ / "admin.kubeconfig"; }
  Kubectl kubectl() const { return {kubeconfig(), *files_ / "kubectl-cache"}; }

  // Holds a log for each program, and ca.crt and ca.key, which the API server trusts for clients.
  const Scratch& files() const { return *files_; }

  // The text of a kubeconfig for this cluster, with everything inline.
  std::string KubeconfigWith(std::string_view token, std::string_view ns = {}) const;
  Result<std::string> ServiceAccountToken(std::string_view ns, std::string_view name) const;

  // An outage: the API server dies at once, and comes back on the same port with the same data.
  void StopApiServer() { api_server_.reset(); }
  Result<> StartApiServer();  // Does nothing if it is running.

  // etcd forgets all history.
  Result<> CompactEtcd() const;

  // Ends the cluster, and copies what etcd held to a new folder.
  Result<> SaveData(const std::filesystem::path& folder);

  void StopScheduler() { scheduler_.reset(); }
  Result<> StartScheduler();  // Does nothing if it is running.

  // Starts one of the Kubernetes programs, which logs to files()/PROGRAM.log.
  Result<std::unique_ptr<Process>> Launch(std::string_view program, Arguments flags) const;

 private:
  ControlPlane(ControlPlaneOptions options, std::unique_ptr<Scratch> files);
  Result<> WriteCredentials();
  Result<> StartEtcd();
  Result<> StartControllerManager();
  std::string address() const;
  std::string FileFlag(std::string_view flag, std::string_view file) const;

  ControlPlaneOptions options_;
  std::unique_ptr<Scratch> files_;
  int etcd_port_;
  int api_port_;
  std::string admin_token_;
  std::string authority_base64_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> api_server_;
  std::unique_ptr<Process> controller_manager_;
  std::unique_ptr<Process> scheduler_;
};

}  // namespace berth::lab
