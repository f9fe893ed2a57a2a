#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kube/http/server_thread.h"
#include "kube/runtime/manager.h"

namespace berth::journal {

// In Berth's namespace. It has the leader's `pod`, `port`, `file` and `key`.
inline constexpr std::string_view kAccessSecret = "berth-journal";
inline constexpr api::Kind kAccessSecretKind{"v1", "Secret", "secrets"};

// Answers `berth history` and `berth usage`, on a thread of its own. Any pod can reach the port,
// and the API server's proxy doesn't say who calls, so a request must bring this process's random
// key. The leader puts that in a Secret, which leaves it to RBAC who may read.
class ReportServer final : public kube::Service {
 public:
  // Registers with `manager`, and must outlive its Run.
  ReportServer(kube::Manager& manager, std::filesystem::path path, kube::HostPort address);

  Result<> Start() override;
  void Stop() override { server_.Stop(); }
  Result<> Ready() const override { return {}; }

 private:
  kube::Task<> KeepAccessPublished();
  kube::HttpResponse Answer(const kube::HttpRequest& http) const;

  kube::Manager& manager_;
  std::filesystem::path path_;
  kube::HostPort address_;
  std::string key_;
  kube::ServerThread server_;
};

}  // namespace berth::journal
