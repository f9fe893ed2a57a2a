#include "e2e/playground/playground.h"

#include <cstdlib>
#include <future>

#include "e2e/lab/paths.h"
#include "e2e/lab/steps.h"

namespace berth::lab {
namespace {

// Empty outside e2e/node/sandbox.sh.
std::string SandboxAddress() {
  const char* address = std::getenv("BERTH_SANDBOX_ADDRESS");
  return address != nullptr ? address : "";
}

}  // namespace

Result<std::unique_ptr<Playground>> Playground::Start(const PlaygroundOptions& options) {
  constexpr int kServicePort = 443;
  const std::string address = SandboxAddress();
  const Site::Options home{.control_plane = {.controller_manager = true,
                                             .scheduler = true,
                                             .sandbox_address = address,
                                             .port = address.empty() ? 0 : kServicePort},
                           .node_count = options.node_count,
                           .node = options.node,
                           .berth = options.berth};
  Site::Options other = options.berth ? home : Site::Options();
  other.control_plane.sandbox_address = address;
  other.control_plane.port = 0;
  other.control_plane.name = "west";
  auto peer = std::async(std::launch::async, [&] {
    return options.peer ? Site::Start(other) : std::unique_ptr<Site>();
  });

  auto playground = std::make_unique<Playground>();
  Result<> started = Keep(Site::Start(home), playground->home_);
  if (started) started = Keep(peer.get(), playground->peer_);
  return started.map([&] { return std::move(playground); });
}

api::StringMap Playground::Environment() const {
  const char* search_path = std::getenv("PATH");
  api::StringMap environment = {
      {"KUBECONFIG", home_->cluster->kubeconfig()},
      {"PATH",
       fmt::format("{}:{}:{}", KubernetesAssets()->string(), BerthBinary().parent_path().string(),
                   search_path != nullptr ? search_path : "/usr/bin:/bin")}};
  if (peer_) environment["PEER_KUBECONFIG"] = peer_->cluster->kubeconfig();
  if (home_->berth) environment["BERTH_LOG"] = home_->berth->log();
  return environment;
}

}  // namespace berth::lab
