#pragma once

#include <functional>
#include <vector>

#include "api/server_version.h"
#include "kube/client/client.h"
#include "kube/http/signal.h"

namespace berth::kube {

// Keeps the API server's version, which changes when the control plane is upgraded.
class VersionPoller {
 public:
  using Handler = std::function<void(const api::ServerVersion& version)>;

  explicit VersionPoller(Client& client) : client_(client) {}

  const api::ServerVersion& version() const { return version_; }
  void OnChange(Handler handler) { handlers_.push_back(std::move(handler)); }

  // Runs until it is cancelled.
  Task<> Run();

  // Waits for the first request to end, however it does: Berth can work without the answer.
  Task<> UntilAsked();

 private:
  Client& client_;
  api::ServerVersion version_;
  std::vector<Handler> handlers_;
  bool has_asked_ = false;
  Signal asked_;
};

}  // namespace berth::kube
