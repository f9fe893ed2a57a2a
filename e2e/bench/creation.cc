#include "e2e/bench/creation.h"

#include "kube/http/task_group.h"

namespace berth::bench {
namespace {

using Moment = std::chrono::steady_clock::time_point;

kube::Task<> CreateAt(kube::Client* client, Moment due, Creation creation, Receipt* receipt,
                      Result<>* outcome) {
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

Result<std::vector<Receipt>> CreateAll(kube::Loop& loop, kube::Client& client,
                                       std::vector<Creation> creations, Duration interval) {
  std::vector<Receipt> receipts(creations.size());
  Result<> outcome;
  kube::TaskGroup requests(loop);
  Moment due = std::chrono::steady_clock::now();
  for (size_t i = 0; i < creations.size(); ++i, due += interval) {
    requests.Spawn(CreateAt(&client, due, std::move(creations[i]), &receipts[i], &outcome));
  }
  loop.Run(requests.Join());
  if (!outcome) return Fail(outcome.error());
  return receipts;
}

}  // namespace berth::bench
