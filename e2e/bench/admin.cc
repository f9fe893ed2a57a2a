#include "e2e/bench/admin.h"

#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench {

Result<std::unique_ptr<Admin>> Admin::For(const lab::ControlPlane& plane) {
  return kube::LoadConfig({.kubeconfig = plane.kubeconfig()})
      .and_then([](const kube::ClientConfig& it) { return For(it); });
}

Result<std::unique_ptr<Admin>> Admin::For(const kube::ClientConfig& cluster) {
  std::unique_ptr<Admin> admin(new Admin);
  const Result<> made = lab::Keep(kube::Client::For(cluster), admin->client_);
  if (!made) return Fail(made.error());
  return admin;
}

Result<> Admin::ForEach(const kube::Target& collection, const kube::Client::ItemHandler& on_item) {
  return lab::Succeeded(loop_.Run(client_->List(collection, on_item)));
}

Result<> Admin::AwaitAll(const kube::Target& collection, std::string_view what,
                         const std::function<bool(codec::Value)>& is_done) {
  std::string straggler;
  Result<> listed;
  lab::WaitUntil([&] {
    straggler.clear();
    listed = ForEach(collection, [&](codec::Value it) {
      if (!is_done(it)) straggler = it.Json();
    });
    return !listed || straggler.empty();
  });
  if (listed && !straggler.empty()) return Fail("this is not {}: {}", what, straggler);
  return listed;
}

Result<int64_t> Admin::Count(const kube::Target& collection) {
  const Result<std::string> reply = loop_.Run(client_->Get(collection.With("limit", "1")));
  if (!reply) return Fail(reply.error());
  codec::Document document;
  return document.Parse(*reply).map([](codec::Value list) {
    return std::ssize(list["items"].Items()) + list["metadata"]["remainingItemCount"].Integer();
  });
}

Result<> Admin::AwaitCount(const kube::Target& collection, int64_t count) {
  constexpr Duration kBeforeItSlows = std::chrono::milliseconds(30);
  const Time deadline = Now() + lab::kPatience;
  while (!lab::WaitUntil([&] { return Count(collection) == count; }, kBeforeItSlows)) {
    if (Now() > deadline)
      return Fail("there are {} objects, not {}", Count(collection).value_or(0), count);
  }
  return {};
}

}  // namespace berth::bench
