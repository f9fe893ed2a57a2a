#include "controllers/virtual_kubelet/usage_query.h"

#include "kube/http/task_group.h"

namespace berth::virtual_kubelet {
namespace {

constexpr Duration kUsageTimeout = std::chrono::seconds(8);  // Scrapers allow ten.

kube::Task<> ListUsage(kube::Client* peer, std::vector<TwinUsage>* usage,
                       Result<std::string>* outcome) {
  const kube::Client::ItemHandler keep = [usage](codec::Value item) {
    usage->push_back(TwinUsage::Decode(item));
  };
  const kube::Target twins(TwinUsage::kKind, peer->config().ns);
  *outcome = co_await peer->List(twins, keep);
}

}  // namespace

kube::Task<Result<std::vector<TwinUsage>>> QueryUsage(kube::Loop* loop,
                                                      std::shared_ptr<kube::Client> peer) {
  if (!peer) co_return Fail("the peer is not ready");
  std::vector<TwinUsage> usage;
  Result<std::string> outcome = Fail("no answer");
  kube::TaskGroup request(*loop);
  request.Spawn(ListUsage(peer.get(), &usage, &outcome));
  co_await request.JoinWithin(kUsageTimeout);
  if (outcome) co_return usage;

  const int status = outcome.error().code;
  if (status == kube::kNotFound) co_return Fail("the provider has no metrics API");
  if (status == kube::kForbidden) {
    co_return Fail("the provider must run `berth peer` again to let its metrics be read");
  }
  if (status == 0) co_return Fail("the provider's metrics API does not answer");
  co_return Fail("the provider's metrics API answers with HTTP status {}", status);
}

}  // namespace berth::virtual_kubelet
