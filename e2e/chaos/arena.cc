#include "e2e/chaos/arena.h"

#include <future>

#include "api/pod.h"
#include "e2e/chaos/batch.h"
#include "e2e/chaos/manifests.h"
#include "e2e/lab/paths.h"
#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::chaos {

Result<std::unique_ptr<Arena>> Arena::Start() {
  std::unique_ptr<Arena> arena(new Arena);
  Result<> started = arena->StartClusters();
  if (started) started = lab::Keep(Replica::Start(arena->home(), "a"), arena->replicas_[0]);
  if (started) started = lab::Keep(Replica::Start(arena->home(), "b"), arena->replicas_[1]);
  if (started) started = arena->AwaitScheduling();
  // The API server may have yet to reach the webhook.
  const auto stores_the_profile = [&] {
    return arena->home().kubectl()({"apply", "--filename=-"}, ImpatientProfile()).has_value();
  };
  if (started && !lab::WaitUntil(stores_the_profile)) return Fail("the profile is refused");
  return started.map([&] { return std::move(arena); });
}

Result<> Arena::StartClusters() {
  const lab::Site::Options provider{.control_plane = {.scheduler = true, .name = "peer"},
                                    .node_count = 1,
                                    .node = {.memory = "1Ti"}};
  auto starting_peer = std::async(std::launch::async, lab::Site::Start, provider);
  Result<> started = lab::Keep(lab::Site::Start({.control_plane = {.scheduler = true}}), home_);
  if (started) started = lab::InstallBerth(home());
  for (const std::string project : {"scheduler-plugins", "volcano"}) {
    const std::string file = lab::SourcePath("e2e/testdata/podgroups-" + project + ".yaml");
    if (started) started = lab::Succeeded(home().kubectl()({"create", "--filename=" + file}));
  }
  if (started) started = lab::Keep(starting_peer.get(), peer_);
  if (started) started = lab::Keep(FaultProxy::Start(peer()), way_to_peer_);
  if (!started) return started;

  client_ = NewClient();
  const std::string kubeconfig = way_to_peer_->KubeconfigWith(peer().admin_token(), "default");
  Result<> trusted = lab::Succeeded(home().kubectl()(
      {"label", "namespace", std::string(kLocalNamespace), "berth.dev/peer=true"}));
  if (!trusted) return trusted;
  return lab::Succeeded(home().kubectl()({"create", "--filename=-"}, Scenery(kubeconfig)));
}

std::unique_ptr<kube::Client> Arena::NewClient() const {
  return kube::LoadConfig({.kubeconfig = home_->cluster->kubeconfig()})
      .and_then(kube::Client::For)
      .value();
}

Result<> Arena::ReviveReplicas() {
  return replicas_[0]->Revive().and_then([&] { return replicas_[1]->Revive(); });
}

Result<Replica*> Arena::AwaitLeader() {
  Result<> alive;
  Replica* leader = nullptr;
  const bool settled = lab::WaitUntil([&] {
    alive = ReviveReplicas();
    const auto first = replicas_[0]->Metric("berth_leader");
    const auto second = replicas_[1]->Metric("berth_leader");
    leader = replicas_[first == 1 ? 0 : 1].get();
    return !alive || (first && second && *first + *second == 1);
  });
  if (!settled) return Fail("there is no single leader");
  return alive.map([&] { return leader; });
}

Result<> Arena::AwaitScheduling() {
  const std::string name = fmt::format("probe-{}", ++probes_);
  const kube::Target probe(api::Pod::kKind, kLocalNamespace, name);
  Result<> alive;
  const bool bound = lab::WaitUntil([&] {
    alive = ReviveReplicas();
    if (!alive) return true;
    const Result<std::string> pod = loop_.Run(client_->Get(probe));
    if (!pod) {
      (void)loop_.Run(client_->Create({api::Pod::kKind, kLocalNamespace}, PlainPod(name, 0)));
    }
    return pod && pod->find(R"("nodeName":)") != std::string::npos;
  });
  if (!bound) return Fail("pod {} fits anywhere, and is not bound", name);
  (void)loop_.Run(client_->Delete(probe));
  return alive;
}

}  // namespace berth::chaos
