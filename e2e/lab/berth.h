#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "e2e/lab/control_plane.h"
#include "e2e/lab/process.h"

namespace berth::lab {

// Applies config/default, changed only so that Berth can run outside the cluster: the Deployment
// has no replicas, and the webhook points at loopback instead of its Service.
Result<> InstallBerth(const ControlPlane& cluster);

// `berth run` beside a cluster where it is installed, with the rights of its ServiceAccount alone.
class Berth {
 public:
  // Returns once Berth is ready and the API server reaches its webhook. `flags` add to those
  // that the lab needs, or replace them. The journal is journal.db among the cluster's files. The
  // cluster must outlive the result.
  static Result<std::unique_ptr<Berth>> Start(const ControlPlane& cluster,
                                              const Arguments& flags = {});

  // The same, but returns at once.
  static Result<std::unique_ptr<Berth>> Launch(const ControlPlane& cluster, const Arguments& flags);

  // Shuts down cleanly, which frees the Lease for the next Berth. Aborts if a sanitizer has
  // reported anything, since few callers see the exit code.
  ~Berth();

  const Process& process() const { return *process_; }
  const std::filesystem::path& log() const { return log_; }

  // The body of /healthz, /readyz or /metrics.
  Result<std::string> HttpGet(std::string_view path) const;

 private:
  Berth(std::unique_ptr<Process> process, std::filesystem::path log, int http_port);

  std::unique_ptr<Process> process_;
  std::filesystem::path log_;
  int http_port_;
};

}  // namespace berth::lab
