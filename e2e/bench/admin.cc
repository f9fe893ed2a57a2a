#include "e2e/bench/admin.h"

#include "e2e/lab/steps.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/task_group.h"

namespace berth::bench {
namespace {

kube::Task<> CreateAt(kube::Client* client, BindingLog::Moment due, Admin::Creation creation,
                      Admin::Receipt* receipt, Result<>* outcome) {
  const auto wait = std::chrono::ceil<Duration>(due - std::chrono::steady_clock::now());
  if (wait > Duration::zero()) co_await kube::Sleep(wait);
  receipt->sent = std::chrono::steady_clock::now();
  const Result<std::string> reply =
      co_await client->Create(creation.target, std::move(creation.body), kube::Priority::kBind);
  codec::Document document;
  const Result<codec::Value> object =
      reply.and_then([&](const std::string& body) { return document.Parse(body); });
  if (object) {
    receipt->uid = (*object)["metadata"]["uid"].String();
  } else {
    *outcome = Fail(object.error());
  }
}

}  // namespace

Result<std::unique_ptr<Admin>> Admin::For(const lab::ControlPlane& plane) {
  std::unique_ptr<Admin> admin(new Admin);
  const Result<> made =
      lab::Keep(kube::LoadConfig({.kubeconfig = plane.kubeconfig()}).and_then(kube::Client::For),
                admin->client_);
  if (!made) return Fail(made.error());
  return admin;
}

Result<std::vector<Admin::Receipt>> Admin::Create(std::vector<Creation> creations,
                                                  Duration interval) {
  std::vector<Receipt> receipts(creations.size());
  Result<> outcome;
  kube::TaskGroup requests(loop_);
  BindingLog::Moment due = std::chrono::steady_clock::now();
  for (size_t i = 0; i < creations.size(); ++i, due += interval) {
    requests.Spawn(CreateAt(client_.get(), due, std::move(creations[i]), &receipts[i], &outcome));
  }
  loop_.Run(requests.Join());
  if (!outcome) return Fail(outcome.error());
  return receipts;
}

Result<> Admin::ForEach(const kube::Target& collection, const kube::Client::ItemHandler& on_item) {
  return lab::Succeeded(loop_.Run(client_->List(collection, on_item)));
}

Result<int64_t> Admin::Count(const kube::Target& collection) {
  const Result<std::string> reply = loop_.Run(client_->Get(collection.With("limit", "1")));
  if (!reply) return Fail(reply.error());
  codec::Document document;
  return document.Parse(*reply).map([](codec::Value list) {
    return std::ssize(list["items"].Items()) + list["metadata"]["remainingItemCount"].Integer();
  });
}

}  // namespace berth::bench
